"""A run's corrections and adjustments, and what has changed since it was last issued, in words."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.reports.columns import ShownTable, cell_text, column
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.pivoting import records


class Change(NamedTuple):
    """A change to one entity: its id, `what` was changed in words, and why."""

    entity: str
    what: str
    reason: str


def decisions(group: GroupResults, text: Texts) -> Iterator[Change]:
    """Each correction and adjustment that the spec makes in this group."""
    labels = group.report.spec.labels
    for each in records(group.table("corrected")):
        before, after = (value_text(each[key], text) for key in ("source_value", "value"))
        name = labels.get(each["indicator"], each["indicator"])
        yield Change(
            each["entity"], text("value_changed", name=name, before=before, after=after), each["reason"]
        )
    for each in records(group.table("adjusted")):
        computed = value_text(each["computed_grade"], text)
        what = text(f"given_{each['kind']}", points=each["points"], grade=each["grade"], computed=computed)
        yield Change(each["entity"], what, each["reason"])


def decisions_table(group: GroupResults, text: Texts) -> ShownTable:
    """The decisions as a table. A corrected column has a row for every entity, so its rows come last."""
    changes = list(decisions(group, text))
    counts = Counter(each.reason for each in changes)
    return _listing(group, text, sorted(changes, key=lambda each: counts[each.reason]))


def changes_table(group: GroupResults, text: Texts) -> ShownTable:
    """The inputs that differ from those of the period's last issue: decisions first, then the source's."""
    revised, labels, changes = records(group.own_rows(group.report.revised)), group.report.spec.labels, []
    for each in sorted(revised, key=lambda row: (pd.isna(row["reason"]), row["entity"], row["indicator"])):
        name = labels.get(each["indicator"], each["indicator"]) or text(f"cause_{each['cause']}")
        before, after = (
            text(own) if own == "excluded" else value_text(own, text)
            for own in (each["before"], each["after"])
        )
        reason = text("changed_in_source") if pd.isna(each["reason"]) else each["reason"]
        if each["cause"] == "correction_removed" or (not each["indicator"] and pd.isna(each["after"])):
            reason = text("withdrawn_entry", reason=reason)
        changes.append(
            Change(each["entity"], text("value_changed", name=name, before=before, after=after), reason)
        )
    return _listing(group, text, changes)


def _listing(group: GroupResults, text: Texts, changes: list[Change]) -> ShownTable:
    """The changes as a table. An entity that has left the source is called by its id."""
    ids, labels = [each.entity for each in changes], {}
    if ids:
        labels = dict(group.ranking[["entity", "entity_label"]][group.ranking["entity"].isin(ids)].to_numpy())
    return [
        column(text("entity"), map(labels.get, ids, ids, strict=True)),
        column(text("what_changed"), (each.what for each in changes)),
        column(text("reason"), (each.reason for each in changes)),
    ]


def value_text(value: Any, text: Texts) -> str:
    """A number or a text as a decision quotes it, or the word for no value."""
    return cell_text(value, "" if isinstance(value, str) else ",.6g") or text("none")
