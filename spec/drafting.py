"""Draft a commented spec for a surveyed source."""

import io
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from ruamel.yaml import YAML

from eigenrank.messages.errors import listed
from eigenrank.methods import diagnostics
from eigenrank.methods.moments import Sample
from eigenrank.methods.ranks import MIN_ENTITIES
from eigenrank.spec.source import Source

_FORMULA = """\
# distinct counts related indicators once, and never gives a negative weight.
# {formula: textbook, sign: largest} is the textbook's sum of components, which does neither.
pca: {formula: distinct}"""
_OPTIONS = """
# Optional, with the defaults. See docs/spec.md.
# group: COLUMN       # a ranking within each group
# method: pca         # distinct | entropy | critic | equal | manual | ahp | combined
# missing: exclude    # mean | median | previous | interpolate | fail
# outliers: flag      # winsorize | exclude | fail
# baseline: each      # pooled | a period, so that scores compare across periods
# schedule: quarterly # for eigenrank serve
"""


@dataclass(frozen=True)
class Survey:
    """What a source's columns seem to be.

    `indicators` says what was seen in each column of numbers, and `values` has the entities' means.
    """

    source: Source
    entity: str
    label: str | None
    period: str | None
    frequency: str | None
    indicators: dict[str, str]
    others: list[str]
    repeats: bool
    values: pd.DataFrame

    def opposed(self, directions: Mapping[str, Any]) -> dict[str, float]:
        """The indicators that would go against the others in these directions, with that correlation."""
        signs = {
            name: 1 if each == "positive" else -1
            for name, each in directions.items()
            if each in ("positive", "negative")
        }
        oriented = (self.values[list(signs)] * list(signs.values())).dropna()
        if len(signs) < 2 or len(oriented) < MIN_ENTITIES:
            return {}
        return {
            list(signs)[j]: each
            for j, each in diagnostics.opposed(Sample.of(oriented.to_numpy()).whole).items()
        }


def draft_spec(
    found: Survey, directions: Mapping[str, Any], name: str, folder: Path, language: str | None
) -> str:
    """A spec's text. An indicator whose direction is `skip` is commented out, and one with none left open."""
    source = found.source.model_dump(exclude_none=True) | {
        "file" if found.source.file else "database": _relative(found.source.path, folder)
    }
    chinese = re.search(r"[\u4e00-\u9fff]", "".join(found.indicators))
    entity = {"id": found.entity, "label": found.label} if found.label else found.entity
    lines = [
        f"name: {_yaml(name)}",
        f"source: {_yaml(source)}" + ("  # 12% is read as 12" if found.source.percent else ""),
        f"entity: {_yaml(entity)}  # what is ranked",
    ]
    if found.period:
        period = {"column": found.period, "frequency": found.frequency} if found.frequency else found.period
        lines.append(f"period: {_yaml(period)}  # each period has a ranking of its own")
    if found.repeats:
        lines += [
            "# Some entities have several rows. Name a group, or say how to combine them:",
            "# aggregate: mean",
        ]
    lines += [f"language: {language or ('zh' if chinese else 'en')}  # of findings and reports: en | zh", ""]
    lines += [
        "# Each needs a direction: positive (more is better), negative (less is better),",
        "# {direction: target, target: 7, basis: WHY} or {direction: interval, interval: [18, 22]}.",
        "indicators:",
    ]
    opposed = found.opposed(directions)
    for column, seen in found.indicators.items():
        direction = directions.get(column)
        written = "" if direction in (None, "skip") else f" {_yaml(direction)}"
        lines.append(f"  {'# ' if direction == 'skip' else ''}{_yaml(column)}:{written}  # {seen}")
        if column in opposed:
            lines.append(
                f"  # ^ Goes against the others ({opposed[column]:.2f}). Reverse it, or add trade_off: true."
            )
    lines += ["", _FORMULA]
    if found.others:
        lines += ["", f"# Other columns: {listed([_yaml(each) for each in found.others], 20)}"]
    return "\n".join(lines) + "\n" + _OPTIONS


def _relative(path: Path, folder: Path) -> str:
    return (
        Path(os.path.relpath(path, folder)).as_posix()
        if path.anchor == folder.absolute().anchor
        else str(path)
    )


def _yaml(value: object) -> str:
    """On one line. It is written inside a mapping, since a whole document would have an end mark."""
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style = True
    yaml.width = 1_000_000
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump({"key": value}, text := io.StringIO())
    return text.getvalue().strip().removeprefix("{key: ").removesuffix("}")
