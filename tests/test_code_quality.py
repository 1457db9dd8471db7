import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import eigenrank
from eigenrank.messages.method_steps import METHOD_STEPS
from eigenrank.messages.section_labels import SECTION_TEXTS
from eigenrank.methods.moments import Sample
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
    assert [name for name in METHODS if not {f"method_{name}", f"idea_{name}"} <= METHOD_STEPS.keys()] == []
    moments = Sample.of(np.eye(3)).whole
    for name, method in METHODS.items():
        figures = [f"figure_{key}" for key in method.working(moments)] if method.working else []
        assert not figures or {f"working_{name}", f"working_note_{name}", *figures} <= SECTION_TEXTS.keys()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("npx"), reason="needs Node.js")
@pytest.mark.parametrize("page", ["ranking", "monitor", "factors"])
def test_the_script_of_each_page_passes_the_linter(tmp_path, page):
    """Its files share their names, so they are linted as the page joins them."""
    folder = ROOT / "reports" / "templates"
    names = ["page.js", *re.findall(r'include "(\w+\.js)"', (folder / f"{page}.html").read_text("utf-8"))]
    (tmp_path / "page.cjs").write_text(
        "\n".join((folder / each).read_text("utf-8") for each in names), "utf-8"
    )
    lint = [
        shutil.which("npx"),
        "--yes",
        "oxlint@1.101",
        "--config",
        ROOT / "tests" / "reports" / "oxlint.json",
        "page.cjs",
    ]
    result = subprocess.run(lint, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
