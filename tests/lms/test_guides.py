"""An administrator copies these lists from the guides, so they must be the code's."""

import re
from pathlib import Path

from lti_tool.lms.canvas.oauth import SCOPES
from lti_tool.lms.moodle.bundles import BUNDLE
from lti_tool.lms.moodle.grading_forms import DEFINITIONS, INSTANCES, SCALES
from lti_tool.lms.moodle.service import FUNCTIONS, SUCCESSORS

DOCS = Path(__file__).parents[2] / "docs"


def test_the_moodle_guide_lists_exactly_the_functions():
    listed = re.findall(r"`((?:core|mod|gradereport|tool)_\w+)`", (DOCS / "moodle.md").read_text("utf-8"))
    assert set(listed) == {*FUNCTIONS, *SUCCESSORS.values(), BUNDLE, DEFINITIONS, INSTANCES, SCALES}


def test_the_canvas_guide_lists_exactly_the_scopes():
    assert tuple(re.findall(r"url:\S+", (DOCS / "canvas.md").read_text("utf-8"))) == SCOPES
