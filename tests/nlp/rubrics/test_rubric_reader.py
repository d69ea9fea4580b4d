"""Rubrics on the real models. The answers are model-written."""

import pytest

from nlp import Criterion, Level, Question, RubricAnswer, wording_of
from nlp.models import ENTAILMENT
from nlp.rubrics.results import rubric_results

QUESTION = Question("What does TCP do after a loss?", ("The window is halved. The lost segment is sent again.",))
HALVED = Criterion.item("The congestion window is halved", 2)
RESENT = Criterion.item("The lost segment is sent again")
CLOSED = Criterion.item("The connection is closed", -1)
ANSWERS = [
    "First the lost segment is retransmitted. The sender then cuts its congestion window in half.",
    "  😀 It notices the loss.\n- The congestion window is halved",
    "The congestion window is not halved.",
    "TCP closes the connection.",
    "The connection gets closed at once.",
    "FIRST the lost segment is   retransmitted.\r\n\r\nThe sender then cuts its congestion window in half",
    "",
]


class Store(dict):
    def get_many(self, keys):
        return {key: self[key] for key in keys if key in self}

    def put_many(self, items):
        self.update(items)


@pytest.fixture(scope="module")
def reader(shared_engine):
    return shared_engine.read_passages(QUESTION, ANSWERS)


def marks(finding, texts=ANSWERS[:-1]):
    hints = finding.guide.advise({}).hints
    return [hints[wording_of(text)].mark for text in texts]


def test_points_and_mistakes_are_found_from_their_wording(reader):
    assert marks(reader.find(HALVED)) == [1, 1, 0, 0, 0, 1]
    assert marks(reader.find(CLOSED)) == [0, 0, 0, 1, 1, 0]


def test_passages_are_offsets_into_each_students_own_spelling(reader):
    passages = reader.find(HALVED).passages
    assert [ANSWERS[row][slice(*passages[row][0])] for row in (0, 1, 5)] == [
        "The sender then cuts its congestion window in half.",
        "The congestion window is halved",
        "The sender then cuts its congestion window in half",
    ]
    assert passages[-1] == (None,)


def test_the_passage_shown_is_not_one_that_repeats_the_question(shared_engine):
    question = Question("Is real internet traffic made of independent arrivals?")
    text = "Real internet traffic is not made of independent arrivals. Many packets come in a burst."
    reader = shared_engine.read_passages(question, [text])
    ((span,),) = reader.find(Criterion.item("Real internet traffic comes in bursts")).passages
    assert text[slice(*span)] == "Many packets come in a burst."


def test_levels(reader):
    assert marks(reader.find(Criterion((*HALVED.levels, *RESENT.levels))))[:4] == [2, 1, 0, 0]


def test_italian(shared_engine):
    texts = ["Chiamo il 118. Poi si deve staccare la corrente.", "Non bisogna staccare la corrente.", "Gli do da bere."]
    reader = shared_engine.read_passages(Question("Come si soccorre un folgorato?", language="it"), texts)
    assert marks(reader.find(Criterion.item("Bisogna staccare la corrente")), texts) == [1, 0, 0]


def test_the_order_of_the_answers_has_no_effect(shared_engine, reader):
    backwards = shared_engine.read_passages(QUESTION, ANSWERS[::-1])
    assert backwards.find(HALVED).guide.advise({}) == reader.find(HALVED).guide.advise({})


def test_an_item_about_something_else_runs_no_entailment(shared_engine):
    store = Store()
    reader = shared_engine.read_passages(QUESTION, ANSWERS[2:5], store)

    def judged():
        return sum(len(value) == 4 * (3 + ENTAILMENT["en"].width) for value in store.values())

    reader.group(HALVED)
    reader.find(Criterion.item("Bananas ripen in warm kitchens"))
    assert judged() == 0
    reader.find(HALVED)
    assert judged() > 0


def test_groups_follow_the_passage_and_keep_its_denial_apart(reader):
    grouped = reader.group(HALVED, reader.find(HALVED))
    has, too, denies, *_, blank = grouped.groups
    assert len({too, denies, blank}) == 3
    assert has == grouped.groups[5]
    assert not any("retransmitted" in cluster.representative for cluster in grouped.clusters)


def test_proposals_come_from_the_key_and_then_from_what_the_class_adds(reader):
    from_key, *from_class = reader.propose([HALVED])
    assert (from_key.statement, from_key.from_key) == ("The lost segment is sent again.", True)
    assert [proposal.count for proposal in from_class if proposal.statement in ANSWERS[3:5]] == [2]
    assert not any("connection" in proposal.statement for proposal in reader.propose([CLOSED]))


def test_a_long_sentence_of_the_key_is_proposed_whole(shared_engine):
    key = (
        "When a bridge receives a frame from some station on one of its links, it notes in its table that the station "
        "can be reached over that link, and it later forwards frames for that station there alone."
    )
    reader = shared_engine.read_passages(Question("How does a bridge learn?", (key,)), [])
    assert [proposal.statement for proposal in reader.propose()] == [key]


def test_the_opposite_of_an_item_is_proposed(shared_engine):
    wrong = ["The congestion window is doubled.", "Its congestion window gets doubled."]
    reader = shared_engine.read_passages(Question(QUESTION.prompt), [*wrong, "The congestion window is halved."])
    assert [proposal.statement in wrong for proposal in reader.propose([HALVED])] == [True]


@pytest.mark.parametrize("texts", [[], ["", " "], ["•"], ["?"], ["x" * 500, "the"]])
def test_classes_with_nothing_to_read(shared_engine, texts):
    reader = shared_engine.read_passages(QUESTION, texts)
    criterion = Criterion((*HALVED.levels, Level("?", 3)))
    finding = reader.find(criterion)
    results = rubric_results([criterion], [finding.guide], [RubricAnswer(text) for text in texts])
    assert len(results) == len(finding.passages) == len(reader.group(criterion, finding).groups) == len(texts)
    assert all(proposal.from_key for proposal in reader.propose())
