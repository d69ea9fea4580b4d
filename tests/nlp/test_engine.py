"""The engine on the real models. The answers and their labels are model-written."""

import csv
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp import Answer, Options, Question, arrays, wording_of
from nlp.grouping import groups
from nlp.judging.entailment import JUDGED_CHARACTERS
from nlp.judging.key_features import key_features
from nlp.running.inference import Inference
from nlp.running.texts import ENCODED_CHARACTERS, read_texts

PLANTS = Question("What do plants need for photosynthesis?", ("sunlight",))
NO_KEY = replace(PLANTS, key=())
LIGHT = ["sunlight", "Sunlight.", "light from the sun", "the sun's light", "they need sunlight"]
SOIL = ["soil", "good soil", "rich soil", "Soil"]
BEES = ["bees", "honey bees", "lots of bees", "bees"]
CLASS = LIGHT + SOIL + BEES


def answers(texts, **scores):
    return [Answer(text, scores.get(text)) for text in texts]


def group(result):
    return result.cluster, result.subcluster


@pytest.fixture(scope="module")
def analyse(shared_engine):
    return shared_engine.analyse


@pytest.mark.parametrize("question", [PLANTS, NO_KEY])
def test_each_idea_gets_a_cluster(analyse, question):
    analysis = analyse(question, answers(CLASS), Options(clusters=3))
    members = defaultdict(list)
    for text, result in zip(CLASS, analysis.results, strict=True):
        members[result.cluster].append(text)
    assert members[1] == LIGHT
    assert sorted(members.values()) == sorted([LIGHT, SOIL, BEES])
    assert {cluster.words[0] for cluster in analysis.clusters} == {"sunlight", "soil", "bees"}
    assert all(cluster.representative in members[cluster.number] for cluster in analysis.clusters)


def test_italian_ideas_get_their_clusters(analyse):
    texts = ["la luce del sole", "luce solare", "serve la luce del Sole", "le api", "tante api", "api"]
    results = analyse(
        Question("Che cosa serve alle piante?", language="it"), answers(texts), Options(clusters=2)
    ).results
    assert len({result.cluster for result in results[:3]}) == len({result.cluster for result in results[3:]}) == 1
    assert results[0].cluster != results[3].cluster


def test_misfits_come_last_and_blanks_fail_apart(analyse):
    analysis = analyse(PLANTS, answers([*CLASS, "my train was cancelled on Tuesday", " "]))
    *others, odd, blank = analysis.results
    assert [cluster.number for cluster in analysis.clusters if cluster.misfits] == [len(analysis.clusters)]
    assert odd.cluster == blank.cluster == len(analysis.clusters) > max(result.cluster for result in others)
    assert odd.subcluster != blank.subcluster
    assert (blank.p_pass, blank.suggestion, blank.ask_rank) == (0, "fail", None)


@pytest.mark.parametrize("pipeline", ["groups", "passfail"])
@pytest.mark.parametrize("language", ["en", "it"])
def test_opposites_of_the_key_never_pass(analyse, language, pipeline):
    questions = defaultdict(list)
    with Path(__file__).with_name(f"opposites-{language}.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            questions[Question(row["question"], (row["key"],), language)].append(row)
    said, right = Counter(), 0
    for question, rows in questions.items():
        results = analyse(question, answers(row["answer"] for row in rows), Options(pipeline=pipeline)).results
        for row, result in zip(rows, results, strict=True):
            said[result.suggestion, row["gold"]] += 1
            right += (result.p_pass >= 0.5) == (row["gold"] == "1")
    assert said["pass", "0"] == 0
    assert said["pass", "1"] and said["fail", "0"]
    assert said["fail", "1"] == 0
    assert said["pass", "1"] + said["fail", "0"] >= 0.5 * said.total()
    assert right / said.total() >= 0.9


@pytest.mark.parametrize("key", [("The current decreases.",), ()])
def test_opposites_are_not_grouped_together(analyse, key):
    texts = ["the current decreases", "current decreases", "the current increases", "current increases"]
    question = Question("What happens when resistance rises?", key)
    clusters = [result.cluster for result in analyse(question, answers(texts)).results]
    assert clusters[0] == clusters[1] != clusters[2] == clusters[3]


@pytest.mark.parametrize("text", ["sunlight or soil", "What do plants need for photosynthesis?"])
def test_a_hedge_or_a_copy_waits_for_the_teacher(analyse, text):
    (result,) = analyse(PLANTS, [Answer(text)], Options(fail_below=0, pass_above=0.001)).results
    assert result.suggestion == "unsure"


def test_a_long_key_is_met_at_its_closest_sentences(shared_engine):
    filler = " ".join(f"Lamp number {number} hangs from a hook on the wall." for number in range(40))
    question = Question(key=(f"{filler} The battery pushes charge round the circuit. {filler}",))
    texts = ["a battery pushes the charge round", "the battery does not push charge round"]
    inference = shared_engine._inference
    features = key_features(read_texts(question, texts, inference), inference)
    assert features["entailed"][0] > 0 < features["contradicted"][1]


def test_no_suggestion_without_key_or_score(analyse):
    analysis = analyse(NO_KEY, answers(CLASS), Options(pipeline="passfail"))
    assert {(r.p_pass, r.suggestion, r.cluster, r.nearest) for r in analysis.results} == {(None, "unsure", None, None)}
    assert analysis.clusters == []


def test_scores_teach_without_a_key(analyse):
    results = dict(zip(CLASS, analyse(NO_KEY, answers(CLASS, sunlight=0.6, soil=0.5)).results, strict=True))
    assert results["light from the sun"].p_pass > 0.6 > 0.4 > results["good soil"].p_pass
    assert (results["Sunlight."].suggestion, results["Soil"].suggestion) == ("pass", "fail")
    assert results["good soil"].nearest == "soil"
    assert results["Sunlight."].ask_rank is None


def test_scores_overrule_the_key(analyse):
    row = CLASS.index("good soil")
    before, after = (analyse(PLANTS, some).results[row].p_pass for some in (answers(CLASS), answers(CLASS, soil=1)))
    assert before < 0.5 < after


def test_the_first_asks_cover_every_idea(analyse):
    results = analyse(NO_KEY, answers(CLASS)).results
    first = {text for text, result in zip(CLASS, results, strict=True) if result.ask_rank in (1, 2, 3)}
    assert all(first & set(idea) for idea in (LIGHT, SOIL, BEES))


def test_late_answers_join_settled_groups(analyse):
    settled = [Answer(text, group=(n, 2)) for n, idea in enumerate((SOIL, BEES, LIGHT), 1) for text in idea]
    late = answers(["SOIL", "many bees", "my train was cancelled on Tuesday"])
    analysis = analyse(PLANTS, settled + late)
    assert list(map(group, analysis.results)) == [answer.group for answer in settled] + [(1, 2), (2, 2), (4, 1)]
    assert [cluster.misfits for cluster in analysis.clusters] == [False, False, False, True]

    settled = [replace(answer, group=group(r)) for answer, r in zip(settled + late, analysis.results, strict=True)]
    assert analyse(PLANTS, [*settled, Answer("purple elephants dance")]).results[-1].cluster == 4


def test_a_teachers_own_groups_are_kept_and_described(analyse):
    numbers = {(40, 9): SOIL + BEES[1:], (0, 0): LIGHT, (7, 3): BEES[:1], (3, 1): ["my train was cancelled on Tuesday"]}
    settled = [Answer(text, group=number) for number, texts in numbers.items() for text in texts]
    analysis = analyse(PLANTS, settled + answers(["bright sunlight", "purple elephants dance"]))
    assert list(map(group, analysis.results)) == [answer.group for answer in settled] + [(0, 0), (3, 2)]
    light, misfits, bees, merged = analysis.clusters
    assert [cluster.number for cluster in analysis.clusters] == [0, 3, 7, 40]
    assert [cluster for cluster in analysis.clusters if cluster.misfits] == [misfits]
    assert (light.words[0], bees.words, bees.representative) == ("sunlight", ("bees",), "bees")
    assert merged.words[:2] == ("soil", "bees")


def test_a_class_beyond_the_anchors_is_grouped_alike(analyse, monkeypatch):
    monkeypatch.setattr(groups, "MAX_ANCHORS", 3)
    monkeypatch.setattr(arrays, "BLOCK", 2)
    results = analyse(PLANTS, answers(CLASS), Options(clusters=3)).results
    assert (
        len({(result.cluster, text in LIGHT, text in SOIL) for text, result in zip(CLASS, results, strict=True)}) == 3
    )


def test_progress_rises_to_the_total(analyse):
    calls = []
    analyse(PLANTS, answers([*CLASS, "a wording that no other test has"]), progress=lambda *call: calls.append(call))
    assert calls == sorted(calls)
    assert calls[-1] == (14, 14)
    assert any(0 < done < 14 for done, _ in calls)


some_answers = st.lists(
    st.builds(
        Answer, st.sampled_from([*CLASS, "", " ", "+", "[SEP]", "🌱"]), st.sampled_from([None, None, None, 0, 1])
    ),
    max_size=25,
)


@settings(max_examples=40)
@given(st.data(), some_answers, st.sampled_from([PLANTS, NO_KEY]), st.sampled_from([None, 1, 2, 10]))
def test_any_class_in_any_order(analyse, data, some, question, clusters):
    options = Options(clusters=clusters)
    analysis = analyse(question, some, options)
    shuffled = data.draw(st.permutations(some))
    again = analyse(question, shuffled, options)
    assert Counter(zip(some, analysis.results, strict=True)) == Counter(zip(shuffled, again.results, strict=True))
    assert analysis.clusters == again.clusters

    used = set(map(group, analysis.results))
    assert [cluster.number for cluster in analysis.clusters] == list(range(1, len({c for c, _ in used}) + 1))
    assert all(c <= (clusters or 10) and s <= 5 and (s == 1 or (c, s - 1) in used) for c, s in used)
    assert all(0 <= result.typicality <= 1 and 0 <= (result.p_pass or 0) <= 1 for result in analysis.results)
    wordings = [wording_of(answer.text) for answer in some]
    assert len(set(zip(wordings, map(group, analysis.results), strict=True))) == len(set(wordings))
    ungraded = set(wordings) - {wording_of(answer.text) for answer in some if answer.score is not None} - {""}
    asked = {r.ask_rank: wording for wording, r in zip(wordings, analysis.results, strict=True) if r.ask_rank}
    assert (sorted(asked), set(asked.values())) == (list(range(1, len(ungraded) + 1)), ungraded)


@pytest.mark.parametrize("filler", ["The lamp hangs from hook {}. ", "lamp{} ", "{}"])
def test_the_models_read_a_bounded_part_of_a_long_answer(shared_engine, monkeypatch, filler):
    read = {"embed": [], "entail": []}
    embed, entail = Inference.embed, Inference.entail

    def embedding(self, texts, *rest):
        read["embed"] += texts
        return embed(self, [text[:100] for text in texts], *rest)

    def entailing(self, model, pairs, *rest):
        read["entail"] += chain.from_iterable(pairs)
        return entail(self, model, [(first[:100], second[:100]) for first, second in pairs], *rest)

    monkeypatch.setattr(Inference, "embed", embedding)
    monkeypatch.setattr(Inference, "entail", entailing)
    text = "".join(map(filler.format, range(6000)))[:19_900] + ". So plants need sunlight."
    (result,) = shared_engine.analyse(PLANTS, [Answer(text)], Options(fail_below=0, pass_above=0.001)).results
    assert max(map(len, read["embed"])) <= ENCODED_CHARACTERS < len(text) / 4
    assert max(map(len, read["entail"])) <= JUDGED_CHARACTERS < len(text) / 4
    assert read["entail"][0].endswith("plants need sunlight")
    assert result.suggestion == "unsure"
