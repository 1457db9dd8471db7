"""A run's corrections and adjustments, and what has changed since it was last issued, in words."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.reports.report_data import GroupResults
from eigenrank.reports.tables import ShownTable, column


def decisions(group: GroupResults, text: Texts) -> pd.DataFrame:
    """List each correction and adjustment: its `entity`, what `change` it makes, and its `reason`."""
    return pd.DataFrame(list(_decisions(group, text)), columns=["entity", "change", "reason"], dtype="str")


def _decisions(group: GroupResults, text: Texts) -> Iterator[tuple[str, str, str]]:
    labels = group.report.spec.labels
    for each in group.table("corrected").to_dict("records"):
        before, after = (shown(each[key], text) for key in ("source_value", "value"))
        name = labels.get(each["indicator"], each["indicator"])
        yield each["entity"], text("value_changed", name=name, before=before, after=after), each["reason"]
    for each in group.table("adjusted").to_dict("records"):
        figures = {
            "points": each["points"],
            "grade": each["grade"],
            "computed": shown(each["computed_grade"], text),
        }
        yield each["entity"], text(f"given_{each['kind']}", **figures), each["reason"]


def decisions_table(group: GroupResults, text: Texts) -> ShownTable:
    """Those of single entities come first, since a corrected column has a row for every entity."""
    rows = decisions(group, text)
    rows = rows.iloc[rows.groupby("reason")["entity"].transform("size").argsort(kind="stable")]
    return _listing(group, text, rows)


def changes_table(group: GroupResults, text: Texts) -> ShownTable:
    """What differs from the run that was shown before this one: decisions first, and then the source."""
    revised, labels = group.report.revised, group.report.spec.labels
    own = revised[revised["group_name"] == group.name]
    rows = []
    for each in (
        own.assign(is_plain=own["reason"].isna())
        .sort_values(["is_plain", "entity", "indicator"])
        .to_dict("records")
    ):
        name = labels.get(each["indicator"], each["indicator"]) or text(f"cause_{each['cause']}")
        before, after = (
            text(own) if own == "excluded" else shown(own, text) for own in (each["before"], each["after"])
        )
        reason = text("changed_in_source") if each["is_plain"] else each["reason"]
        if each["cause"] == "correction_removed" or (not each["indicator"] and pd.isna(each["after"])):
            reason = text("withdrawn_entry", reason=reason)
        rows.append((each["entity"], text("value_changed", name=name, before=before, after=after), reason))
    return _listing(group, text, pd.DataFrame(rows, columns=["entity", "change", "reason"], dtype="str"))


def _listing(group: GroupResults, text: Texts, rows: pd.DataFrame) -> ShownTable:
    names = group.ranking.set_index("entity")["entity_label"].reindex(rows["entity"])
    return [
        column(text("entity"), names),
        column(text("what_changed"), rows["change"]),
        column(text("reason"), rows["reason"]),
    ]


def shown(value: Any, text: Texts) -> str:
    if pd.isna(value):
        return text("none")
    return value if isinstance(value, str) else column("", [value], ",.6g").shown(0)
