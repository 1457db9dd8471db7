"""Two specs' rankings side by side: who moves, whose grade changes, and which choices differ."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from eigenrank.messages.difference_labels import DIFFERENCE_TEXTS
from eigenrank.messages.errors import InputError
from eigenrank.messages.labels import Texts
from eigenrank.reports.columns import Passage, ShownTable, column
from eigenrank.reports.page import render_plain
from eigenrank.schemas.results import KEYS
from eigenrank.schemas.runs import Run
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.yaml_file import as_one_line

# These say where results go, and have no part in them.
_OPERATIONAL = {
    "name",
    "title",
    "warehouse",
    "publish_to",
    "schedule",
    "language",
    "report",
    "scorecards",
    "dask",
}
_COMPARED = ("status", "rank", "score_100", "points", "grade", "verdict")
_MOST_ON_A_PAGE = 5_000


@dataclass(frozen=True)
class Difference:
    """One period under two specs. Columns that end in `_other` are those of the second.

    Attributes:
        ranking: A row for each entity, with the largest `move` first: the places gained under the other.
        choices: A row for each `key` whose value differs, with defaults filled in.
    """

    period: str
    spec: Spec
    other: Spec
    ranking: pd.DataFrame
    choices: pd.DataFrame

    @classmethod
    def of(cls, run: Run, other_run: Run, spec: Spec, other: Spec) -> Difference:
        """Compare the runs that two specs gave for one period."""
        own, others = (
            each.tables["ranking"][[*KEYS, "entity_label", *_COMPARED]] for each in (run, other_run)
        )
        if spec.group != other.group:
            if own["entity"].duplicated().any() or others["entity"].duplicated().any():
                raise InputError(
                    "The specs have different groups, and an entity is in several. Give them one group."
                )
            own, others = own.assign(group_name=""), others.assign(group_name="")
        both = own.merge(others, "outer", list(KEYS), suffixes=("", "_other"))
        both["entity_label"] = both["entity_label"].fillna(both.pop("entity_label_other"))
        both["move"] = both["rank"] - both["rank_other"]
        # To gain or lose a rank altogether is the largest move.
        size = (
            both["move"].abs().astype(float).mask(both["rank"].isna() != both["rank_other"].isna(), len(both))
        )
        both = (
            both.assign(size=size).sort_values(["size", "rank"], ascending=[False, True]).drop(columns="size")
        )
        first, second = (
            each.portable().model_dump(mode="json", exclude=_OPERATIONAL) for each in (spec, other)
        )
        choices = pd.DataFrame(
            list(_differing(first, second, "")), columns=["key", "value", "value_other"], dtype="str"
        )
        return cls(run.period, spec, other, both.reset_index(drop=True), choices)

    @property
    def moves(self) -> pd.DataFrame:
        """The rows of the entities whose rank differs."""
        return self.ranking[self.ranking["rank"].fillna(0) != self.ranking["rank_other"].fillna(0)]

    @property
    def regraded(self) -> pd.DataFrame:
        """The rows of the entities whose grade differs."""
        return self.ranking[self.ranking["grade"].fillna("") != self.ranking["grade_other"].fillna("")]

    def passages(self, most: int) -> list[Passage]:
        """The comparison in words and tables, with at most so many rows in each table."""
        text = Texts(self.spec.language, DIFFERENCE_TEXTS)
        names = [
            each.file.name if each.file else text(key)
            for key, each in (("this", self.spec), ("other", self.other))
        ]
        names = names if names[0] != names[1] else [text("this"), text("other")]
        choices = [
            column(heading, self.choices[key])
            for heading, key in zip([text("key"), *names], self.choices, strict=True)
        ]
        verdicts = (
            text("comma").join(map(text, self.ranking[key].dropna().unique()))
            for key in ("verdict", "verdict_other")
        )
        passages = [
            Passage(
                text(
                    "sides_in" if self.period else "sides",
                    first=names[0],
                    second=names[1],
                    period=self.period,
                ),
                notes=[
                    text("verdict_under", name=name, verdict=each)
                    for name, each in zip(names, verdicts, strict=True)
                ],
            ),
            Passage(text("choices", count=len(self.choices)), choices),
        ]
        parts = {"regraded": self.regraded} if self.spec.grades or self.other.grades else {}
        for key, rows in (parts | {"moves": self.moves}).items():
            notes = [text("more", count=len(rows) - most)] if len(rows) > most else []
            passages.append(
                Passage(
                    text(key, count=len(rows), n=len(self.ranking)), self._listing(rows[:most], text), notes
                )
            )
        return passages

    def page(self) -> str:
        """The comparison as an HTML page."""
        first, *passages = self.passages(_MOST_ON_A_PAGE)
        text = Texts(self.spec.language, DIFFERENCE_TEXTS)
        return render_plain(
            "difference.html", t=text, title=first.heading, notes=first.notes, passages=passages
        )

    def _listing(self, rows: pd.DataFrame, text: Texts) -> ShownTable:
        """A table of these entities' ranks, scores and grades under both specs."""
        listing = [column(text("group"), rows["group_name"])] if self.spec.group else []
        listing.append(column(text("entity"), rows["entity_label"]))
        for side, key, spec in (("", "under_this", self.spec), ("_other", "under_other", self.other)):
            statuses = map(text, rows[f"status{side}"].fillna("absent"))
            ranks = (
                f"{rank:,}" if pd.notna(rank) else why
                for rank, why in zip(rows[f"rank{side}"], statuses, strict=True)
            )
            lead = "points" if spec.has_points else "score_100"
            listing.append(column(text(key, what=text("rank")), ranks, "s"))
            listing.append(
                column(text(key, what=text(lead)), rows[f"{lead}{side}"], f".{spec.shown_decimals}f")
            )
            listing += [column(text(key, what=text("grade")), rows[f"grade{side}"])] if spec.grades else []
        return [*listing, column(text("change"), rows["move"], "+,d")]


def _differing(first: Any, second: Any, key: str) -> Iterator[tuple[str, str, str]]:
    """Each key whose values differ, however deep, with both as a spec would write them."""
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        for name in dict.fromkeys([*first, *second]):
            yield from _differing(first.get(name), second.get(name), f"{key}.{name}" if key else name)
    elif first != second:
        if all(isinstance(each, list) for each in (first, second)) and isinstance(
            [*first, *second][0], Mapping
        ):
            # A list of entries, such as the corrections, is shown without those that both specs have.
            own, other = (
                [each for each in first if each not in second],
                [each for each in second if each not in first],
            )
            first, second = (own, other) if own or other else (first, second)
        yield key, _written(first), _written(second)


def _written(value: Any) -> str:
    """A value as a spec would write it, without the keys that are empty or false."""

    def stated(each: Any) -> Any:
        if isinstance(each, Mapping):
            return {
                key: stated(own)
                for key, own in each.items()
                if own not in (None, [], {}) and own is not False
            }
        if isinstance(each, list):
            return list(map(stated, each))
        return int(each) if isinstance(each, float) and each.is_integer() else each

    return "–" if value in (None, [], {}) else as_one_line(stated(value))
