"""fastText and Stanza, on the smallest models that their own trainers can make."""

import json
import sys

import numpy as np
import pytest

from lti_tool.settings import Settings
from nlp import Answer, Engine, Options, Question
from nlp.models import ModelError
from nlp.reading.languages import RULES
from nlp.running.inference import Inference

TOPICS = ["sunlight rays shine bright", "soil earth mud clay"]
# Made-up grammar: a result that follows it can only have come from the tagger.
TAGGED = [("yon", "yon", "DET"), ("beeves", "ox", "NOUN"), ("not", "not", "AUX"), ("graze", "graze", "VERB")]


def train_fasttext(folder):
    import fasttext

    lines = [" ".join(words[start:] + words[:start]) for words in map(str.split, TOPICS) for start in range(4)]
    (folder / "corpus.txt").write_text("\n".join(200 * lines))
    # On one thread fastText gives start values to only a tenth of its vectors, and the rest hold what was in memory.
    words = [*" ".join(TOPICS).split(), "</s>"]
    starts = np.random.default_rng(0).uniform(-0.05, 0.05, (len(words), 16))
    rows = [" ".join([word, *map(str, start)]) for word, start in zip(words, starts, strict=True)]
    (folder / "start.vec").write_text("\n".join([f"{len(words)} 16", *rows]))
    options = {"dim": 16, "maxn": 0, "epoch": 30, "t": 1, "thread": 1, "verbose": 0}
    model = fasttext.train_unsupervised(
        str(folder / "corpus.txt"), pretrainedVectors=str(folder / "start.vec"), **options
    )
    model.save_model(str(folder / "cc.en.300.bin"))


def test_fasttext_vectors_decide_the_groups(tmp_path, monkeypatch):
    train_fasttext(tmp_path)
    answers = [Answer(word) for topic in TOPICS for word in topic.split()]
    for vectors in (tmp_path, tmp_path / "cc.en.300.bin"):
        engine = Engine(tmp_path / "corpus.txt" / "no models", vectors=vectors)
        clusters = [result.cluster for result in engine.analyse(Question(), answers, Options(clusters=2)).results]
        assert len(set(clusters[:4])) == len(set(clusters[4:])) == 1
        assert clusters[0] != clusters[4]
    engine = Engine(Settings().models_dir, vectors=tmp_path)
    monkeypatch.delattr(Inference, "embed")
    for options in (Options(), Options(pipeline="passfail")):
        keyed = engine.analyse(Question(key=("sunlight",)), answers, options).results
        assert keyed[1].p_pass > keyed[5].p_pass
    with pytest.raises(ModelError, match="not a fastText"):
        Engine(vectors=tmp_path / "corpus.txt").analyse(Question(), answers)


@pytest.mark.stanza
def test_stanza_gives_the_lemmas_and_function_words(tmp_path, monkeypatch):
    from stanza.models import lemmatizer, tagger, tokenizer

    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
    monkeypatch.chdir(tmp_path)
    rows = [
        f"{n}\t{word}\t{lemma}\t{tag}\tX\t_\t{n - 1}\tdep\t_\t_\n" for n, (word, lemma, tag) in enumerate(TAGGED, 1)
    ]
    text = " ".join(word for word, _, _ in TAGGED)
    labels = "0".join("0" * (len(word) - 1) + "1" for word in text.split())[:-1] + "2"
    files = {"gold.conllu": "".join(rows) + "\n", "text": text + "\n\n", "labels": labels + "\n\n"}
    for name, content in files.items():
        (tmp_path / name).write_text(20 * content)
    (tmp_path / "mwt.json").write_text("[]")
    gold = "--train_file gold.conllu --eval_file gold.conllu --output_file out.conllu"
    tokenizing = """
        --lang en --txt_file text --label_file labels --dev_txt_file text --dev_label_file labels
        --mwt_json_file mwt.json --dev_conll_gold gold.conllu --conll_file out.conllu
        --lr0 0.02 --steps 60 --eval_steps 60 --max_seqlen 30 --hidden_dim 16
    """
    tagging = """
        --lang en --no_pretrain --no_char --hidden_dim 16 --deep_biaff_hidden_dim 16 --word_cutoff 1
        --lr 0.03 --max_steps 40 --eval_interval 40 --dropout 0 --word_dropout 0
    """
    trainers = {
        "tokenize": (tokenizer, tokenizing),
        "pos": (tagger, gold + tagging),
        "lemma": (lemmatizer, f"{gold} --gold_file gold.conllu --dict_only"),
    }
    for name, (trainer, options) in trainers.items():
        trainer.main(f"{options} --shorthand en_tiny --save_dir stanza/en/{name} --save_name tiny.pt".split())
    resources = {name: {"tiny": {}} for name in trainers}
    resources |= {"lang_name": "English", "packages": {"default": dict.fromkeys(trainers, "tiny")}}
    (tmp_path / "stanza" / "resources.json").write_text(json.dumps({"en": resources}))
    monkeypatch.delenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD")

    (terms,) = Inference(tmp_path, tmp_path / "cache", 1, tagger="stanza").terms([text], RULES["en"])
    assert terms == {"yon": None, "beeves": "ox", "not": "¬", "graze": "graze"}
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(("module", "choice"), [("fasttext", "vectors"), ("spacy_stanza", "tagger")])
def test_a_missing_extra_is_named(monkeypatch, tmp_path, module, choice):
    monkeypatch.setitem(sys.modules, module, None)
    engine = Engine(**{choice: {"vectors": tmp_path, "tagger": "stanza"}[choice]})
    with pytest.raises(ModelError, match=r"Install groupgrade\["):
        engine.analyse(Question(), [Answer("bees")])
