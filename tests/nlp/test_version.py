import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nlp
from lti_tool.engines import engine_for, version_for
from lti_tool.settings import Settings
from nlp.version import model_version


def version_in(folder):
    code = "import sys, nlp.version; print(nlp.version.model_version()); sys.exit('numpy' in sys.modules)"
    return subprocess.check_output([sys.executable, "-B", "-c", code], cwd=folder, text=True).strip()


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("judging/scorer.py", "MODEL_ANSWER_TERMS = ", "MODEL_ANSWER_TERMS = 1 + "),
        ("models.py", "FORMAT = ", "FORMAT = 1 + "),
        ("reading/languages/italian.py", "boh", "mah"),
        ("weights.json", '"recall": ', '"recall": -'),
    ],
)
def test_a_rule_a_constant_a_format_or_a_weight_changes_it(tmp_path, file, old, new):
    shutil.copytree(Path(nlp.__file__).parent, tmp_path / "nlp", ignore=shutil.ignore_patterns("__pycache__"))
    assert version_in(tmp_path) == model_version()
    changed = tmp_path / "nlp" / file
    changed.write_text(changed.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    assert version_in(tmp_path) != model_version()


def test_the_fasttext_file_and_the_tagger_change_it(tmp_path):
    versions = [model_version(), model_version(tagger="stanza")]
    file = tmp_path / "cc.it.300.bin"
    for content in (b"one training", b"two training"):
        file.write_bytes(content)
        versions.append(engine_for(Settings(vectors=file)).model_version)
        assert versions[-1] == version_for(Settings(vectors=file)) == model_version(tmp_path)
    assert len(set(versions)) == 4
