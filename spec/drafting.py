"""Draft a commented spec for a surveyed source."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from eigenrank.spec.source import Source
from eigenrank.spec.yaml_file import as_one_line

_FORMULA = """\
# distinct counts related indicators once, and never gives a negative weight.
# {formula: textbook, sign: largest} is the textbook's sum of components, which does neither.
pca: {formula: distinct}"""
COMMENTS = {
    "layout": "see docs/files.md",
    "where": "one level of a breakdown, or of the entities",
    "summaries": "rows that group the others: check them, and add any more",
    "missing_values": "taken for marks of no value",
    "columns": "a name alone does not tell the entities apart",
    "time_numbers": "or else seconds",
    "long": "a row for each series and time",
    "entity": "what is ranked",
    "period": "each period has a ranking of its own",
    "group": "a ranking within each group",
    "aggregate": "of an entity's rows: mean | sum | median | min | max | p90",
    "min_rows": "entities with very few rows would lead by chance",
    "cap": "one extreme value would buy first place",
    "per": "each has a model of its own",
    "labels": "known faults, which are kept out of the fit",
    "train": "a stretch of normal operation: correct it if it is not",
}
_SERIES_OPTIONS = {
    "monitor": """
# Optional, with the defaults. See docs/monitoring.md.
# false_alarm_rate: 0.01
# running: {COLUMN: {min: 1}}  # other rows are shutdowns, and are not scored
# per: COLUMN  # a model for each unit or operating mode
# min_duration: 30m  # shorter episodes are not listed
# schedule: "*/15 * * * *"  # for eigenrank serve
""",
    "factors": """
# Optional. See docs/factors.md.
# transform: {COLUMN: log_difference}  # for a series with a trend
# transform_table: transforms.csv  # series, and their transforms or FRED-MD's codes
""",
}
_OPTIONS = """
# Optional, with the defaults. See docs/spec.md.
# group: COLUMN       # a ranking within each group
# grades: {by: share, levels: {A: 0.2, B: 0.5, C: 0.3}}
# method: pca         # distinct | entropy | critic | equal | manual | ahp | combined
# missing: exclude    # mean | median | previous | interpolate | fail
# outliers: flag      # winsorize | exclude | fail
# baseline: each      # pooled | a period, so that scores compare across periods
# schedule: quarterly # for eigenrank serve
"""


@dataclass(frozen=True)
class Survey:
    """What a source seems to be: the spec's `settings`, and what was seen of each of its `indicators`.

    `left_out` says why of each sheet and column that is. The source may give indicators `keys`, such as a
    unit, and group them into `dimensions`. `worded` has the other columns of a few words, which could be
    rated. `values` has the indicators' numbers, and `reasons` say why this reading was chosen over others.
    `directions` are those that the source itself states. `marks` has, for each entity, what suggests
    that it is a group of the others.
    """

    source: Source
    settings: dict[str, Any]
    indicators: dict[str, str]
    left_out: dict[str, str]
    keys: dict[str, dict[str, Any]] = field(default_factory=dict)
    dimensions: dict[str, list[str]] = field(default_factory=dict)
    worded: dict[str, list[str]] = field(default_factory=dict)
    values: Any = None
    reasons: list[str] = field(default_factory=list)
    directions: dict[str, str] = field(default_factory=dict)
    marks: Any = None

    def unrated(self, directions: Mapping[str, Any]) -> list[str]:
        """The indicators whose words still need their numbers."""
        tables = {name: keys.get("ratings", {}) for name, keys in self.keys.items()}
        return [
            name
            for name, table in tables.items()
            if None in table.values() and directions.get(name) != "skip"
        ]

    def rated(self, name: str, numbers: Sequence[float]) -> Survey:
        """The survey with these numbers for an indicator's words."""
        table = dict(zip(self.keys[name]["ratings"], numbers, strict=True))
        return replace(self, keys=self.keys | {name: self.keys[name] | {"ratings": table}})

    def indicator(self, name: str, direction: Any) -> Any:
        """An indicator's entry in the spec: its direction, with any further keys."""
        keys = direction if isinstance(direction, dict) else {"direction": direction}
        return keys | self.keys[name] if name in self.keys else direction

    def spec(self, directions: Mapping[str, Any]) -> dict[str, Any]:
        """The spec that the draft states, with any open direction as positive."""
        chosen = {name: directions.get(name, "positive") for name in self.indicators}
        indicators = {name: self.indicator(name, each) for name, each in chosen.items() if each != "skip"}
        return {"source": self.source, **self.settings} | ({"indicators": indicators} if chosen else {})

    def starting(self, starts: Mapping[str, str]) -> Survey:
        """The survey with these indicators counted only from these periods."""
        late = {name: self.keys.get(name, {}) | {"from": period} for name, period in starts.items()}
        return replace(self, keys=self.keys | late)

    def without(self, indicator: str, why: str) -> Survey:
        """The survey with an indicator left out, for this reason."""
        return replace(
            self,
            indicators={name: seen for name, seen in self.indicators.items() if name != indicator},
            directions={name: each for name, each in self.directions.items() if name != indicator},
            values=self.values.drop(columns=indicator),
            left_out=self.left_out | {f'column "{indicator}"': why},
        )

    def holding_out(self, names: Sequence[str]) -> Survey:
        """The survey with these entities listed as its summaries."""
        return replace(self, settings=self.settings | {"summaries": list(names)})

    def skipping(self, periods: Sequence[str]) -> Survey:
        """The survey with these periods listed under `period.skip`."""
        period = self.settings["period"]
        keys = period if isinstance(period, dict) else {"column": period}
        return replace(self, settings=self.settings | {"period": keys | {"skip": list(periods)}})


def settings_lines(found: Survey, folder: Path) -> list[str]:
    """The spec's lines from its source to before its indicators, each with its comment."""
    source = found.source.model_dump(mode="json", exclude_none=True) | {
        "file" if found.source.file else "database": _relative(found.source.path, folder)
    }
    notes = ["12% is read as 12"] if found.source.percent else []
    if source.get("encoding", "utf-8") != "utf-8":
        notes.append("if any name looks garbled, correct the encoding")
    return ["  # ".join([f"source: {as_one_line(source)}", *notes])] + [
        f"{key}: {as_one_line(value)}" + (f"  # {COMMENTS[key]}" if key in COMMENTS else "")
        for key, value in found.settings.items()
    ]


def draft_spec(
    found: Survey,
    directions: Mapping[str, Any],
    opposed: Mapping[str, float],
    path: Path,
    language: str | None,
) -> str:
    """A spec's text. An indicator whose direction is `skip` is commented out, and one with none left open."""
    chinese = re.search(
        r"[\u4e00-\u9fff]", "".join([*found.indicators, *found.settings.get("variables", ())])
    )
    lines = [f"name: {as_one_line(path.stem)}", *settings_lines(found, path.parent)]
    lines += [f"language: {language or ('zh' if chinese else 'en')}  # of findings and reports: en | zh", ""]
    left_out = [" ".join(f"# Left out: {name} {why}".split()) for name, why in found.left_out.items()]
    if not found.indicators:
        return "\n".join([*lines, *left_out, _SERIES_OPTIONS[found.settings["kind"]]])
    lines += [
        "# Each needs a direction: positive (more is better), negative (less is better),",
        "# {direction: target, target: 7, basis: WHY} or {direction: interval, interval: [18, 22]}.",
        "indicators:",
    ]
    for column, seen in found.indicators.items():
        direction = directions.get(column)
        indicator = None if direction == "skip" else found.indicator(column, direction)
        written = f" {as_one_line(indicator)}" if indicator else ""
        lines.append(f"  {'# ' if direction == 'skip' else ''}{as_one_line(column)}:{written}  # {seen}")
        if column in opposed:
            lines.append(
                f"  # ^ Goes against the others ({opposed[column]:.2f}). Reverse it, or add trade_off: true."
            )
    for column, words in found.worded.items():
        table = as_one_line({"direction": "positive", "ratings": dict.fromkeys(words)})
        lines.append(f"  # {as_one_line(column)}: {table}  # to rank on it, give each word a number")
    if found.dimensions:
        lines += [
            "",
            "# The header groups them. To score each group first, use:",
            f"# dimensions: {as_one_line(found.dimensions)}",
        ]
    lines += ["", _FORMULA]
    if left_out:
        lines += ["", *left_out]
    return "\n".join([*lines, _OPTIONS])


def _relative(path: Path, folder: Path) -> str:
    """A path as seen from the spec's folder, unless it is on another drive."""
    return (
        Path(os.path.relpath(path, folder)).as_posix()
        if path.anchor == folder.absolute().anchor
        else str(path)
    )
