import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lti_tool.settings import Settings
from nlp import Answer, Engine, Question
from nlp.models import ENCODER, ENTAILMENT, REVIEWER, ModelError, ensure_models
from nlp.running.cache import OutputCache, cache_key
from nlp.running.inference import Inference

QUESTION = Question("What happens to the current?", ("The current decreases.",))
ANSWERS = [Answer("it dwindles away"), Answer("it rises")]
JUDGE = ENTAILMENT["en"]
ITALIAN = ENTAILMENT["it"]
FILLER = "The circuit has a battery, a switch and two lamps. "


@pytest.fixture(scope="module")
def inference():
    return Inference(Settings().models_dir, None, None)


def test_the_encoder_agrees_with_sentence_transformers(inference):
    vectors = inference.embed(["The current decreases.", "La corrente diminuisce.", "Plants make sugar from light."])
    assert (vectors @ vectors.T)[np.triu_indices(3, 1)] == pytest.approx([0.762, -0.017, 0.038], abs=0.02)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (JUDGE, [[0.908, 0.091, 0.002], [0.000, 0.000, 0.999], [0.009, 0.985, 0.006], [0.981, 0.018, 0.001]]),
        (ITALIAN, [[0.984, 0.016, 0.000], [0.000, 0.000, 0.999], [0.139, 0.835, 0.026], [0.775, 0.211, 0.013]]),
        (REVIEWER, [[0.008, 0.992, 0.000], [0.000, 0.001, 0.999], [0.001, 0.999, 0.000], [0.181, 0.819, 0.000]]),
    ],
)
def test_entailment_agrees_with_transformers(inference, model, expected):
    pairs = [
        ("It goes down.", "The current decreases."),
        ("La corrente aumenta.", "La corrente diminuisce."),
        ("The wire is red.", "The current decreases."),
        # Long enough to reach the logarithmic position buckets.
        ("Less may flow. " + FILLER * 14, "The current decreases."),
    ]
    assert inference.entail(model, pairs) == pytest.approx(np.array(expected), abs=0.08)


def test_a_result_does_not_depend_on_its_batch(inference):
    pair = ("The wire is red.", "The current decreases.")
    together = inference.entail(JUDGE, [pair, ("The wire is made of red copper.", "The current decreases.")])
    assert together[0] == pytest.approx(inference.entail(JUDGE, [pair])[0], abs=0.02)


def test_the_end_of_a_long_answer_is_read(inference):
    lower, higher = (FILLER * 40 + f"So the current {verb}." for verb in ("decreases", "increases"))
    entailed, contradicted = inference.entail(JUDGE, [(text, "The current decreases.") for text in (lower, higher)])
    assert entailed[0] > entailed[2] and contradicted[2] > contradicted[0]
    plain, with_bees, bees = inference.embed([FILLER * 40, FILLER * 40 + "Bees make honey. " * 20, "Bees make honey."])
    assert with_bees @ bees > plain @ bees + 0.05


def test_a_second_run_needs_no_model_and_the_cache_holds_no_text(tmp_path):
    first = Engine(Settings().models_dir, tmp_path / "cache").analyse(QUESTION, ANSWERS)
    (tmp_path / "file").touch()
    assert Engine(tmp_path / "file" / "models", tmp_path / "cache").analyse(QUESTION, ANSWERS) == first
    assert b"dwindles" not in b"".join(path.read_bytes() for path in (tmp_path / "cache").iterdir())


def test_many_writers_share_a_cache(tmp_path):
    values = {cache_key("model", str(number)): bytes([number]) for number in range(40)}
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda key: OutputCache(tmp_path).put_many({key: values[key]}), values))
    assert OutputCache(tmp_path).get_many(list(values)) == values


def test_a_damaged_cache_costs_no_result(tmp_path, caplog):
    (tmp_path / "outputs.sqlite").write_text("not a database")
    assert Inference(Settings().models_dir, tmp_path, None).embed(["bees"]).shape == (1, 384)
    assert "can't be used" in caplog.text


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ModelError, match=r"can't be stored in .*file"):
        ensure_models(tmp_path / "file" / "models")


def test_a_damaged_model_is_named(tmp_path):
    (tmp_path / ENCODER.name).mkdir()
    with pytest.raises(ModelError, match="damaged") as error:
        Engine(tmp_path).analyse(QUESTION, ANSWERS)
    assert "dwindles" not in str(error.value)


def test_no_network_is_explained_and_leaves_no_half_model(tmp_path):
    code = "import pathlib, sys, nlp.models; nlp.models.ensure_models(pathlib.Path(sys.argv[1]))"
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    run = subprocess.run([sys.executable, "-c", code, tmp_path], env=offline, capture_output=True, text=True)
    assert "ModelError" in run.stderr and "Check the network" in run.stderr
    assert not (tmp_path / ENCODER.name).exists()
