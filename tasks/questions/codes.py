"""Ask whether a number such as −999 stands for no value."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from eigenrank.messages.errors import counted, listed
from eigenrank.methods.arrays import Flags
from eigenrank.methods.codes import find_codes, is_ordinary, looks_like_code
from eigenrank.schemas.coercion import as_numbers
from eigenrank.sources.derivation import Derivation
from eigenrank.sources.names import fold_name
from eigenrank.spec.aggregation import combination_rules
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.questions import Answer, Question
from eigenrank.tasks.preparation.entities import EntityRows, ids_and_labels


def code_questions(
    cells: pd.DataFrame, found: EntityRows, is_judged: Flags, is_stated: Flags, period: str, spec: Spec
) -> Iterator[Question]:
    """A question for each likely code in each column, unless it is an ordinary number in one entity alone."""
    rules, derivation = combination_rules(spec), Derivation.of(spec)
    behind = {
        name: {
            fold_name(each)
            for part in (name, rule.denominator, rule.weight)
            if part
            for each in derivation.inputs_of(spec.measures[part])
        }
        for name, rule in rules.items()
    }
    for column, name in _columns_that_may_have_codes(cells, derivation, spec).items():
        values = as_numbers(cells[name])
        values = np.where(np.isinf(values), np.nan, values) if name not in spec.measures else values
        if not any(looks_like_code(float(end.reduce(values, initial=np.nan))) for end in (np.fmin, np.fmax)):
            continue
        users = {j: each for j, each in enumerate(rules) if fold_name(column) in behind[each]}
        matters = is_judged & ~is_stated[:, list(users)].all(axis=1)
        codes = find_codes(*np.unique(values[~np.isnan(values)], return_counts=True))
        holders = {code: np.unique(found.numbers[values[found.positions] == code]) for code in codes}
        is_one_entitys = len({row for rows in holders.values() for row in rows}) == 1
        others = values[~np.isin(values, codes)]
        for code, rows in holders.items():
            if matters[rows].any() and not (is_one_entitys and is_ordinary(code)):
                named = ids_and_labels(found.entities, rows[matters[rows]])
                evidence = (
                    f"It is in {counted(int((values == code).sum()), 'row')}, as for "
                    f"{listed(list(named.values()), 3)}. "
                    f"The other values run from {np.nanmin(others):.6g} to {np.nanmax(others):.6g}."
                )
                answers = _answers(name, code, spec)
                text = f"Is {code:.10g} in {column} a code for no value?"
                yield Question(
                    "missing_code", period, text, evidence, answers, named, (name, *users.values()), code
                )


def _columns_that_may_have_codes(cells: pd.DataFrame, derivation: Derivation, spec: Spec) -> dict[str, str]:
    """The source's columns to search for codes, each with its name among the cells.

    Counts and ratings are not searched, nor is a column with a `range`, which says what values are real.
    """
    ranged = {spec.measures[name] for name, each in spec.indicators.items() if each.range}
    counts = {name for name, each in spec.indicators.items() if each.aggregate == "count"}
    present = {fold_name(str(name)): str(name) for name in cells.columns if name not in spec.name_columns}
    columns: dict[str, str] = {}
    for name, column in spec.measures.items():
        if name in counts or spec.ratings_of(name):
            continue
        if not derivation.makes(column):
            columns.setdefault(column, name)
    for column in (
        own for name, own in spec.measures.items() if derivation.makes(own) and name not in counts
    ):
        inputs = (present.get(fold_name(each)) for each in derivation.inputs_of(column))
        columns = {each: each for each in inputs if each and cells[each].dtype.kind != "M"} | columns
    return {column: name for column, name in columns.items() if column not in ranged}


def _answers(name: str, code: float, spec: Spec) -> tuple[Answer, Answer]:
    """The two answers: it is a code, or it is a real value.

    A code is listed for its own column alone, since it may be a true value in another.
    """
    if name in spec.indicators:
        is_code = Answer.adding("it is a code", spec, ("indicators", name, "missing_values"), code)
    else:
        is_code = Answer.adding("it is a code", spec, ("missing_values",), {name: [code]})
    return is_code, Answer.accepting("it is a real value", spec, indicator=name, value=code)
