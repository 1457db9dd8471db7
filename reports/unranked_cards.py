"""What the scorecard of an entity without a rank says: why it has none, and its own values."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.reports.columns import cell_text, column
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.pivoting import records
from eigenrank.reports.scorecard_contents import Card, Part
from eigenrank.schemas.results import EXCLUDED, GATED, INCOMPLETE, LOW_VOLUME


class UnrankedCards:
    """The cards of one group's unranked entities. `values` has each one's indicators and gated columns."""

    def __init__(self, group: GroupResults, text: Texts) -> None:
        self.spec, self.text = group.report.spec, text
        unranked, names = group.ranking[len(group.ranked) :], group.report.run.grids["originals"].labels
        self.values = {
            entity: dict(zip(names, own, strict=True))
            for entity, own in zip(unranked["entity"], group.raw_values(unranked).tolist(), strict=True)
        }
        for each in records(group.table("gate_values")):
            if each["entity"] in self.values:
                self.values[each["entity"]][each["column_name"]] = each["value"]
        unusual = group.findings[group.findings["code"].str.endswith("_outlier")]
        self.most_unusual = dict(zip(unusual["entity"], unusual["indicator"], strict=True))

    def card(self, entity: dict[Any, Any]) -> Card:
        """The card of an entity, from its row of the ranking."""
        text, values = self.text, self.values[entity["entity"]]
        listing = [
            column(text("indicator"), (self.spec.labels.get(name, name) for name in values)),
            column(text("your_value"), map(_shown, values.values()), "s"),
        ]
        notice = " ".join([text("not_ranked", status=text(entity["status"])), *self._causes(entity, values)])
        return Card(notice, "caution", [Part(text("your_results"), table=listing)])

    def _causes(self, entity: dict[Any, Any], values: dict[str, float]) -> Iterator[str]:
        """The sentences on why the entity has no rank."""
        spec, text = self.spec, self.text
        labels = {name: spec.labels.get(name, name) for name in values}
        if entity["status"] == LOW_VOLUME:
            yield text("needs_rows", count=entity["source_rows"], least=spec.min_rows)
        if entity["status"] == EXCLUDED and entity["entity"] in self.most_unusual:
            yield text("left_out", name=labels[self.most_unusual[entity["entity"]]])
        if entity["status"] == INCOMPLETE:
            yield text(
                "lacks",
                names=text("comma").join(labels[name] for name, each in values.items() if pd.isna(each)),
            )
        gates = {name: each.gate for name, each in spec.indicators.items() if each.gate} | dict(spec.gates)
        for name in (each for each in values if each in gates and entity["status"] == GATED):
            for key, limit, side in (
                ("needs_least", gates[name].min, -1),
                ("needs_most", gates[name].max, 1),
            ):
                if limit is not None and side * (values[name] - limit) > 0:
                    # Rounding must not make a value look as if it had passed.
                    shown = (
                        _shown(values[name])
                        if abs(values[name] - limit) > abs(limit) / 500
                        else f"{values[name]:.12g}"
                    )
                    yield text(key, name=labels[name], value=shown, limit=f"{limit:,.12g}")


def _shown(value: float) -> str:
    return cell_text(value, ",.4g") or "–"
