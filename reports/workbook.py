"""The Excel workbook of one run: its tables, and formulas that work each score out."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter
from numpy.typing import NDArray
from xlsxwriter.utility import cell_autofit_width, xl_col_to_name

from eigenrank.reports import tables
from eigenrank.reports.method_text import method_steps
from eigenrank.reports.tables import Listing, column
from eigenrank.reports.texts import Texts
from eigenrank.schemas.dossier import Dossier, GroupResults

MOST_RANKED = 200_000
_MOST_WORKED_CELLS = 100_000
_FORMATS = {
    "d": "0",
    ",d": "#,##0",
    ".0%": "0%",
    ".1%": "0.0%",
    ".1f": "0.0",
    ".2f": "0.00",
    ".3f": "0.000",
    ".4f": "0.0000",
}

# The oriented and the scaled form of a group's (n, p) values, for the formulas' first results.
WorkedSteps = Callable[[GroupResults, NDArray[np.float64]], tuple[NDArray[np.float64], NDArray[np.float64]]]


@dataclass(frozen=True)
class _Formula:
    text: str
    result: float


class _Book:
    """Each sheet is one table, to which every group adds its rows."""

    def __init__(self, target: io.BytesIO, text: Texts, grouped: bool) -> None:
        self.book = xlsxwriter.Workbook(target, {"in_memory": True})
        self.text = text
        self.grouped = grouped
        self.sheets: dict[str, Any] = {}
        self._rows: dict[str, int] = {}
        self._formats = {key: self.book.add_format({"num_format": code}) for key, code in _FORMATS.items()}
        self._heading = self.book.add_format(
            {
                "bold": True,
                "font_color": "white",
                "bg_color": "#1F3A5F",
                "text_wrap": True,
                "valign": "vcenter",
            }
        )

    def next_row(self, key: str) -> int:
        """As Excel counts."""
        return self._rows.get(key, 1) + 1

    def cell(self, key: str, position: int, row: int, last: int | None = None) -> str:
        """A reference to a listing's column in a row, or to a stretch of columns."""
        ends = (
            f"{xl_col_to_name(each + self.grouped)}{row}"
            for each in dict.fromkeys((position, position if last is None else last))
        )
        return f"'{self.text(key)}'!{':'.join(ends)}"

    def add(self, key: str, group: str, listing: Listing) -> None:
        count = len(listing[0].cells)
        first = self._rows.get(key, 1)
        listing = [column(self.text("group"), [group] * count), *listing] if self.grouped else listing
        if key not in self.sheets:
            self.sheets[key] = self.book.add_worksheet(self.text(key))
            self.sheets[key].freeze_panes(1, 0)
        sheet = self.sheets[key]
        self._rows[key] = first + count
        for position, each in enumerate(listing):
            sheet.write_string(0, position, each.heading, self._heading)
            texts = [each.heading[:24], *(str(cell) for cell in each.cells[:200] if not each.format)]
            sheet.set_column_pixels(position, position, min(max(80, *map(_width, texts)), 900))
            style = self._formats.get(each.format)
            for row, cell in enumerate(each.cells, first):
                if isinstance(cell, _Formula):
                    sheet.write_formula(row, position, cell.text, style, cell.result)
                elif isinstance(cell, str):
                    # Never `write`, which would take a name such as =1+1 for a formula.
                    sheet.write_string(row, position, cell)
                elif not pd.isna(cell):
                    sheet.write_number(row, position, cell, style)


def _width(text: str) -> int:
    return int(cell_autofit_width(text)) + 8 * sum(each > "\u2e7f" for each in text) + 16


def workbook(dossier: Dossier, groups: Sequence[GroupResults], worked: WorkedSteps) -> bytes:
    target = io.BytesIO()
    text = Texts(dossier.language)
    book = _Book(target, text, bool(dossier.spec.group))
    most = max(_MOST_WORKED_CELLS // (len(groups) * len(groups[0].weights)), 20)
    for group in groups:
        _add_summary(book, group, most)
    _add_ranking(book, dossier, groups)
    for group in groups:
        parameters = tables.parameters(group, text)
        rows = range(book.next_row("weights"), book.next_row("weights") + len(group.weights))
        headings = [each.heading for each in parameters]
        cells = {
            key: [book.cell("weights", headings.index(text(key)), row) for row in rows]
            for key in ("coefficient", "anchor", "centre", "spread")
        }
        book.add("weights", group.name, parameters)
        _add_tables(book, group, group.ranked[:most])
        _add_steps(book, group, group.ranked[:most], cells, worked)
    book.book.close()
    return target.getvalue()


def _add_summary(book: _Book, group: GroupResults, most: int) -> None:
    text, dossier = book.text, group.dossier
    headline, sentences = tables.conclusion(group, text)
    reasons = group.verdict[dossier.words_column("reasons")].splitlines()
    lines = [
        headline,
        *sentences,
        "",
        f"{text('verdict')}: {text(group.verdict['verdict'])}",
        *reasons,
        "",
        text("steps"),
    ]
    lines += [text("cut", count=most)] * (len(group.ranked) > most)
    book.add("summary", group.name, [column(f"{dossier.spec.name} {dossier.run.period}", [*lines, ""])])


def _add_ranking(book: _Book, dossier: Dossier, groups: Sequence[GroupResults]) -> None:
    """Groups that are too small to rank are listed too, unless one group was asked for."""
    text = book.text
    ranking = groups[0].ranking if len(groups) < len(dossier.groups) else dossier.run.tables["ranking"]
    ranking = ranking.merge(
        dossier.history[dossier.history["period"] == dossier.run.period][
            ["group_name", "entity", "rank_change"]
        ],
        "left",
    )
    by_group = ranking.groupby("group_name", sort=False)
    most = MOST_RANKED if len(ranking) <= MOST_RANKED else MOST_RANKED // by_group.ngroups
    for name, rows in ((name, rows[:most]) for name, rows in by_group):
        listing = [
            column(text("rank"), rows["rank"], "d"),
            column(text("entity"), rows["entity_label"]),
            *([column(text("id"), rows["entity"])] if dossier.spec.entity.label else []),
            column(text("score"), rows["score"], ".4f"),
            column(text("score_100"), rows["score_100"], ".1f"),
            *(column(text(key), rows[key], "d") for key in ("rank_low", "rank_high")),
            column(text("change"), rows["rank_change"], "d"),
            column(text("status"), map(text, rows["status"])),
        ]
        book.add("ranking", str(name), listing)


def _add_tables(book: _Book, group: GroupResults, entities: pd.DataFrame) -> None:
    text = book.text
    spec = group.dossier.spec
    findings = group.findings[:MOST_RANKED]
    listings = {
        "components": tables.components(group, text),
        "loadings": tables.by_component(group, text, "loading"),
        "rotated": spec.pca.rotation != "none" and tables.by_component(group, text, "rotated_loading"),
        "score_coefficients": tables.by_component(group, text, "score_coefficient"),
        "factor_scores": "component_scores" in group.dossier.run.grids
        and tables.by_entity(group, text, entities, "component_scores", "score", ".3f"),
        "overall_weight": spec.dimensions and tables.tree(group, text),
        "dimensions": spec.dimensions
        and tables.by_entity(group, text, entities, "dimensions", "score", ".4f"),
        "comparison": tables.by_entity(group, text, entities, "comparison", "rank", "d"),
        "rank_correlation": tables.agreement(group, text),
        "sensitivity": spec.sensitivity and tables.sensitivity(group, text, entities),
        "choice": spec.sensitivity and tables.influence(group, text),
        "findings": [
            column(text("status"), map(text, findings["severity"])),
            column(text("findings"), findings["message"]),
        ],
        "method": [column(text("method"), method_steps(group))],
    }
    for key, listing in listings.items():
        if isinstance(listing, list):
            book.add(key, group.name, listing)


def _add_steps(
    book: _Book, group: GroupResults, entities: pd.DataFrame, model: dict[str, list[str]], worked: WorkedSteps
) -> None:
    """`model` has the cells of each indicator's parameters. These sheets have their rows in step."""
    text = book.text
    p = len(group.weights)
    first = book.next_row("values")
    values = tables.by_entity(group, text, entities, "contributions", "value", ".7g")
    names = values[:2]
    rows = range(first, first + len(entities))
    oriented, scaled = worked(group, group.matrix("contributions", "value", entities))

    def across(key: str, row: int) -> str:
        return book.cell(key, 2, row, 1 + p)

    def derived(
        results: NDArray[np.float64], formula: Callable[[int, int], str], headings: Sequence[str]
    ) -> Listing:
        return [
            column(
                heading,
                (
                    _Formula(formula(k, row), result)
                    for row, result in zip(rows, results[:, k].tolist(), strict=True)
                ),
                ".4f",
            )
            for k, heading in enumerate(headings)
        ]

    labels = group.weights["indicator_label"].tolist()
    fitted = group.weights.to_dict("records")
    book.add("values", group.name, values)
    book.add(
        "oriented",
        group.name,
        names
        + derived(
            oriented,
            lambda k, row: _orient(group, fitted[k], book.cell("values", 2 + k, row), model["anchor"][k]),
            labels,
        ),
    )
    book.add(
        "scaled",
        group.name,
        names
        + derived(
            scaled,
            lambda k, row: f"({book.cell('oriented', 2 + k, row)}-{model['centre'][k]})/{model['spread'][k]}",
            labels,
        ),
    )
    tree = group.table("tree")
    scores = entities[["score"]].to_numpy()
    if (tree["aggregation"] == "sum").all():
        parts = derived(
            scaled * group.weights["coefficient"].to_numpy(),
            lambda k, row: f"{book.cell('scaled', 2 + k, row)}*{model['coefficient'][k]}",
            labels,
        )
    else:
        parts = tables.by_entity(group, text, entities, "contributions", "contribution", ".4f")[2:]
    total = derived(scores, lambda _, row: f"SUM({across('contributions', row)})", [text("recomputed")])
    book.add(
        "contributions", group.name, [*names, *parts, *total, column(text("score"), entities["score"], ".4f")]
    )
    if (
        group.dossier.spec.method != "pca"
        or group.dossier.spec.dimensions
        or set(tree["aggregation"]) != {"sum"}
    ):
        return

    retained = group.table("components").query("retained")
    start = book.next_row("eigenvectors")
    vectors = group.by_component("signed_entry")[: len(retained)]
    headings = [text("pc", number=each) for each in retained["component"]]
    shares = retained["share"] / (
        retained["share"].sum() if group.dossier.spec.pca.denominator == "retained" else 1
    )
    entries = (column(label, each, ".4f") for label, each in zip(labels, vectors.T, strict=True))
    book.add(
        "eigenvectors",
        group.name,
        [column(text("component"), headings), column(text("share"), shares, ".1%"), *entries],
    )
    own = derived(
        scaled @ vectors.T,
        lambda j, row: f"SUMPRODUCT({across('scaled', row)},{across('eigenvectors', start + j)})",
        headings,
    )
    total = derived(
        scores,
        lambda _, row: (
            "+".join(
                f"{book.cell('component_scores', 3 + j, row)}*{book.cell('eigenvectors', 1, start + j)}"
                for j in range(len(headings))
            )
            or "0"
        ),
        [text("recomputed")],
    )
    # Excel refuses a formula of over 8,192 characters.
    book.add(
        "component_scores",
        group.name,
        names + (total if len(headings) <= 100 else [column(text("score"), entities["score"], ".4f")]) + own,
    )


def _orient(group: GroupResults, fitted: dict[Any, Any], value: str, anchor: str) -> str:
    indicator = group.dossier.spec.indicators[fitted["indicator"]]
    if fitted["is_constant"]:
        return "0"
    if not np.isnan(origin := fitted["log_origin"]):
        lowest = fitted["log_lowest"]
        value = f"(LN(MAX({value},{lowest!r})-({origin!r}))+MIN({value}-({lowest!r}),0)/{lowest - origin!r})"
    for function, key in (("MAX", "floor"), ("MIN", "cap")):
        value = value if np.isnan(fitted[key]) else f"{function}({value},{fitted[key]!r})"
    if indicator.direction in ("target", "interval"):
        low, high = indicator.interval or (indicator.target,) * 2
        return f"{anchor}-MAX({low!r}-{value},0,{value}-({high!r}))"
    return (
        f"1/{value}"
        if indicator.reciprocal
        else f"{anchor}-{value}"
        if indicator.direction == "negative"
        else value
    )
