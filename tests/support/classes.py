"""Large made-up classes, for fault tests and benchmarks."""

import csv
import io
import random

from tests.support.servers import wait_for

PROMPT = "Why does ice float on water?"
KEY = "It is less dense than liquid water"
_OPENINGS = ["", "because ", "I think ", "since ", "it floats as ", "probably ", "well, ", "my answer: "]
_IDEAS = [
    "ice is less dense than water",
    "water expands when it freezes",
    "there is air trapped in it",
    "ice is lighter",
    "cold things rise",
    "its molecules are further apart",
    "of surface tension",
    "hydrogen bonds form an open lattice",
]
_ENDINGS = ["", " as we saw in class", " in winter", " like an iceberg", " at zero degrees", " in a glass"]
# Not typos: the engine reads those as one text, which would flatter the benchmarks.
_FILLERS = ["really", "just", "simply", "basically", "so", "then", "always", "clearly"]


def made_up_answers(count, seed=0, distinct=0.4):
    """Model-written phrases, recombined and padded until about that share of the answers differ."""
    chance, wordings = random.Random(seed), set()
    while len(wordings) < max(1, count * distinct):
        text = "".join(map(chance.choice, (_OPENINGS, _IDEAS, _ENDINGS)))
        while text in wordings:
            words = text.split()
            words.insert(chance.randrange(len(words) + 1), chance.choice(_FILLERS))
            text = " ".join(words)
        wordings.add(text)
    texts = sorted(wordings)
    texts += chance.choices(texts, k=count - len(texts))
    chance.shuffle(texts)
    return texts


def upload_class(teacher, texts, scores=None):
    """Student n gets the n-th text, through the upload page."""
    table = io.StringIO()
    rows = ((f"s{n}", text, scores[n - 1] if scores else "") for n, text in enumerate(texts, 1))
    csv.writer(table).writerows([("student", "answer", "score"), *rows])
    url = teacher.upload(table.getvalue()).url
    choice = wait_for(lambda: teacher.get(url).all("[name=question] [selected]"), 300)
    page = teacher.post(url, question=choice[0]["value"])
    assert page.status == 200, page.text
