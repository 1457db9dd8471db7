"""Find the rows that are no entity but sum up others, and ask about those that may."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from eigenrank.methods.arrays import Flags, Floats, Integers
from eigenrank.methods.summaries import MOST_IN_RUNS, Block, block_totals, subtotal_rows, summary_rows
from eigenrank.schemas.coercion import LARGEST_NUMBER, as_numbers, as_text
from eigenrank.schemas.table import with_columns
from eigenrank.sources.names import TOTAL
from eigenrank.sources.summary_names import ORDINARY, PARTLY, POSSIBLY, SURELY, suggestion_of
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.questions import Answer, Question
from eigenrank.tasks.matrices import group_slices
from eigenrank.tasks.preparation.entities import EntityRows, display_names, ids_and_labels, is_listed

# Larger tables come from systems, and not from sheets with a row of sums.
_MOST_ENTITIES = 5_000


def find_summaries(found: EntityRows, period: str, spec: Spec) -> tuple[Flags, list[Question]]:
    """The rows that the spec, their values or their whole names show to be summaries; and the questions."""
    entities, values = found.entities, found.values[:, : len(spec.indicators)]
    if any(each.denominator for each in spec.indicators.values()):
        values = np.where(np.abs(values) > LARGEST_NUMBER, np.nan, values)
    is_real = is_listed(entities, [entry.entity for entry in spec.accept if entry.entity])
    levels = np.where(is_real, ORDINARY, _name_levels(entities, spec))
    is_summary = is_listed(entities, spec.summaries) | (levels == SURELY)
    is_summary |= _proved_by_values(found, values, is_summary, spec) & ~is_real
    is_suspect = (levels > ORDINARY) & ~is_summary & ~is_listed(entities, spec.exclude)
    questions = []
    for row, blocks in _blocks_beside(found, values, is_suspect, is_summary) if is_suspect.any() else ():
        resembles = any(block.is_resembled_by(values[row]) for block in blocks)
        if any(block.is_summed_up_by(values[row]) for block in blocks):
            is_summary[row] = True
        elif resembles or levels[row] == POSSIBLY:
            questions.append(_question(entities, row, resembles, period, spec))
    return is_summary, questions


def _name_levels(entities: pd.DataFrame, spec: Spec) -> Integers:
    """How strongly each entity's id or label suggests a summary. An id like the others' weakens its label."""
    levels = suggestion_of(entities["entity"])
    if spec.entity.label:
        by_label = suggestion_of(entities["entity_label"])
        if len(rows := np.flatnonzero(by_label > PARTLY)):
            forms = {_form_of(each) for each in entities["entity"][by_label == ORDINARY][:_MOST_ENTITIES]}
            by_label[rows] -= np.array([_form_of(each) in forms for each in entities["entity"].iloc[rows]])
        levels = np.maximum(levels, by_label)
    return levels


def _form_of(name: str) -> str:
    """An id with each run of digits as 9, and each letter as A."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]", "A", name))


def _proved_by_values(found: EntityRows, values: Floats, is_known: Flags, spec: Spec) -> Flags:
    """The rows that are the sum or the mean of their group, or the sum of a run of rows."""
    proved = np.zeros(len(values), dtype=bool)
    if len(values) <= _MOST_ENTITIES:
        for group in group_slices(found.entities).values():
            rows = group.start + np.flatnonzero(~is_known[group])
            proved[rows] = summary_rows(values[rows]) if len(rows) else False
    if len(values) <= MOST_IN_RUNS and not spec.group:
        rows = found.source_order
        rows = rows[~(is_known | proved)[rows]]
        proved[rows] = totals_among(values[rows])
    return proved


def totals_among(values: Floats) -> Flags:
    """Which rows of (n, p) values, in the source's order, sum up a run of others."""
    found = subtotal_rows(values) if len(values) else np.zeros(0, dtype=bool)
    if not found.all():
        found[~found] = block_totals(values[~found])
    if found.any() and not found.all():
        # With its subtotals set aside, a grand total is the sum of all other rows.
        found[~found] = summary_rows(values[~found])
    return found


def with_totals_named(rows: pd.DataFrame, spec: Spec) -> pd.DataFrame:
    """A period's source rows, with a name of its own for each total that has none, or that of another row.

    An area is often called like one of its districts, and subtotals are all called Total or nothing. They are
    not to be refused as duplicates, or averaged.
    """
    if len(rows) > MOST_IN_RUNS or spec.group:
        return rows
    names = as_text(rows[spec.entity.id])
    if not 0 < 3 * (names.duplicated() | names.isna()).sum() <= len(rows):
        return rows
    values = np.column_stack([as_numbers(rows[spec.measures[name]]) for name in spec.indicators])
    values[np.abs(values) > LARGEST_NUMBER] = np.nan
    is_total = summary_rows(values)
    is_total[~is_total] = totals_among(values[~is_total])
    is_total |= names.str.contains(TOTAL).to_numpy()
    is_total &= (names.duplicated(keep=False) | names.isna()).to_numpy()
    counts = names.fillna("").where(is_total).pipe(lambda own: own.groupby(own).cumcount())
    endings = counts.map(lambda count: f" (total {count + 1:.0f})" if count else " (total)")
    keys = filter(None, (spec.entity.id, spec.entity.label))
    texts = {key: as_text(rows[key]) for key in keys}
    return with_columns(
        rows, {key: text.mask(is_total, text.fillna("Total") + endings) for key, text in texts.items()}
    )


def _blocks_beside(
    found: EntityRows, values: Floats, is_suspect: Flags, is_summary: Flags
) -> Iterator[tuple[int, list[Block]]]:
    """Each suspect's row, and what it could sum up: its group, all groups, or the runs beside it."""
    is_plain, order = ~is_suspect & ~is_summary, found.source_order
    groups = found.entities["group_name"]
    wholes = {
        name: Block.of(values[rows][is_plain[rows]])
        for name, rows in [(None, slice(None)), *group_slices(found.entities).items()]
        if is_suspect[rows].any() and is_plain[rows].sum() > 1
    }
    edges = [-1, *np.flatnonzero(~is_plain[order]).tolist(), len(order)]
    for before, place, after in zip(edges, edges[1:], edges[2:], strict=False):
        if is_suspect[row := int(order[place])]:
            runs = [order[before + 1 : place], order[place + 1 : after]]
            # A row in the middle of a table cuts it into runs that mean nothing, unless others cut it too.
            blocks = [Block.of(values[run]) for run in runs if len(run) > 1 and len(edges) > 3]
            yield row, [*blocks, *(wholes[name] for name in (None, groups.iloc[row]) if name in wholes)]


def _question(entities: pd.DataFrame, row: int, resembles: bool, period: str, spec: Spec) -> Question:
    """The question whether a row is a summary, with the likelier answer first."""
    named = ids_and_labels(entities, [row])
    (entity,) = named
    answers = (
        Answer.adding("it is a summary", spec, ("summaries",), entity),
        Answer.accepting("it is to be ranked", spec, entity=entity),
    )
    is_likely = resembles or suggestion_of(entities["entity_label"])[row] == SURELY
    values = "could be" if resembles else "do not look like"
    return Question(
        "summary",
        period,
        f'Is "{display_names(entities, np.array([row]))[0]}" a summary of other rows?',
        f"Its name suggests so, and its values {values} their sum or their middle.",
        answers if is_likely else answers[::-1],
        named,
    )
