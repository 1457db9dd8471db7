import re
import subprocess
import sys
from pathlib import Path

import pytest

import eigenrank
from eigenrank.messages.method_steps import METHOD_STEPS
from eigenrank.methods.weighting import METHODS

from helpers import ROOT


@pytest.mark.parametrize("tool", ["ruff check .", "ruff format --check .", "mypy", "lint-imports"])
def test_the_code_passes(tool):
    program, *arguments = tool.split()
    result = subprocess.run(
        [Path(sys.executable).with_name(program), *arguments], cwd=ROOT, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr


def test_translated_text_is_in_messages_alone():
    """Sources read Chinese too, but in patterns, which have no full stop."""
    sources = Path(eigenrank.__file__).parent.rglob("*.py")
    assert {path.parent.name for path in sources if re.search('。|Words\\("', path.read_text("utf-8"))} == {
        "messages"
    }


def test_every_weighting_method_has_its_words():
    assert [name for name in METHODS if f"method_{name}" not in METHOD_STEPS] == []
