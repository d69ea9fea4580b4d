"""Two teachers, a limited assistant, students, uploads, pulls and releases, in a seeded order.

A longer run: `TEST_HISTORIES=20 pytest tests/interleaving`.
"""

import os

import pytest

from tests.interleaving.classroom import Classroom
from tests.interleaving.history import History

LONGER = int(os.environ.get("TEST_HISTORIES", "0"))
STEPS = 150 if LONGER else 50


@pytest.mark.parametrize("seed", range(LONGER or 2))
def test_no_text_or_grade_is_lost_and_nobody_sees_too_much(make_world, seed):
    database = os.environ.get("TEST_DATABASE", "sqlite")
    world = make_world(["moodle", "canvas"][seed % 2])
    history = History(Classroom(world), f"{database} {seed}")
    try:
        history.run(STEPS)
    finally:
        print("Steps:", " ".join(history.log))
