"""Empty the markers and run the spec's expressions within a large source, without reading its rows."""

from dataclasses import replace

import pandas as pd

from eigenrank.messages.errors import InputError
from eigenrank.schemas.coercion import as_text
from eigenrank.sources.connections import literal
from eigenrank.sources.databases import Selection, arrow_frame
from eigenrank.sources.derivation import Derivation
from eigenrank.sources.deriving import STRICT_ARITHMETIC, Input, ratings_in, run_step, sql_of
from eigenrank.sources.markers import without_markers
from eigenrank.sources.names import fold_name
from eigenrank.sources.text_values import TextValues, read_texts
from eigenrank.sources.totals import NUMBER_TYPES
from eigenrank.spec.evaluation import Spec

_MOST_DISTINCT = 100_000
# Each text that must be rewritten costs a comparison for every row.
_MOST_REWRITTEN = 50


def derived_in_place(selection: Selection, derivation: Derivation, spec: Spec) -> tuple[Selection, int]:
    """The selection with its expressions applied, and how many rows `where` is undecided about.

    Raises InputError if its texts need reading row by row.
    """
    # Under a column's own collation, such as NOCASE, two spellings would count as one.
    exact = (
        f"{own} COLLATE C AS {own}" if selection.kinds[name] == "VARCHAR" else own
        for name, own in selection.columns.items()
    )
    selection = replace(selection, relation=selection.relation.project(", ".join(exact)))
    spelt = {fold_name(name): name for name in selection.names}
    relation, results, undecided = selection.relation, dict[str, str](), 0
    if derivation:
        assert spec.source
        selection.connection.execute(
            f"SET allowed_paths = [{literal(spec.source.path)}]; SET enable_external_access = false; "
            f"{STRICT_ARITHMETIC}"
        )
        inputs = {key: _as_input(selection, spelt[key], spec) for key in map(fold_name, derivation.inputs)}
        for k, step in enumerate(derivation.steps):
            relation = run_step(relation, step, sql_of(step, inputs, results), f"result_{k}")
            results[fold_name(step.name)] = f"result_{k}"
            if not step.name:
                undecided = relation.filter(f"result_{k} IS NULL").shape[0]
                relation = relation.filter(f"result_{k}")
    kinds = dict(zip(relation.columns, map(str, relation.types), strict=True))
    names = {fold_name(name): name for name in spec.named_columns}
    columns = {name: own for name, own in selection.columns.items() if not derivation.makes(name)}
    columns |= {names.get(key, step.name): results[key] for key, step in derivation.columns.items()}
    marked = {
        *spec.measures.values(),
        *(spelt[fold_name(name)] for name in derivation.inputs if fold_name(name) not in names),
    }
    cells = (
        _without_numbers(own, kinds[own], spec, name, not derivation.makes(name)) if name in marked else own
        for name, own in columns.items()
    )
    relation = relation.project(", ".join(f"{sql} AS c{k}" for k, sql in enumerate(cells)))
    return replace(selection, relation=relation, names=list(columns)), undecided


def _without_numbers(column: str, kind: str, spec: Spec, name: str, is_read: bool = True) -> str:
    """SQL for a column of numbers, with NULL for each that stands for no value."""
    numbers = [repr(each) for each in spec.markers_of(name, is_read) if isinstance(each, float)]
    if not numbers or not NUMBER_TYPES.fullmatch(kind):
        return column
    return f"CASE WHEN {column}::DOUBLE IN ({', '.join(numbers)}) THEN NULL ELSE {column} END"


def _as_input(selection: Selection, name: str, spec: Spec) -> Input:
    """A source's column as an expression's input. Raises InputError if it must be read row by row."""
    column, kind = selection.columns[name], selection.kinds[name]
    if kind == "FLOAT" or (kind != "VARCHAR" and ratings_in(name, spec)):
        raise InputError(f"{name} needs reading.")
    if kind != "VARCHAR":
        cells = _without_numbers(column, kind, spec, name)
        is_small = kind.endswith(("TINYINT", "SMALLINT", "INTEGER"))
        return Input(
            f"nullif({cells}, 'NaN')" if kind == "DOUBLE" else f"({cells})::BIGINT" if is_small else cells
        )
    distinct = arrow_frame(
        selection.relation.project(column).distinct().limit(_MOST_DISTINCT + 1), [name]
    ).dropna()
    texts = as_text(without_markers(distinct, [name], spec)[name])
    cells = _rewritten(column, distinct[name], texts)
    known = texts.dropna().unique().tolist()
    values: TextValues | None = read_texts(name, known, ratings_in(name, spec), spec.source)
    if not values:
        return Input(cells, lambda: None)
    plain = texts.map(dict(zip(known, values.plain, strict=True)))
    return Input(cells, lambda: values, _rewritten(column, distinct[name], plain))


def _rewritten(column: str, texts: "pd.Series[str]", others: "pd.Series[str]") -> str:
    """SQL for a column of text, with each of its distinct `texts` replaced by the other one."""
    cases = [
        f"WHEN {literal(text)} THEN {'NULL' if pd.isna(other) else literal(other)}"
        for text, other in zip(texts, others, strict=True)
        if pd.isna(other) or text != other
    ]
    if len(texts) >= _MOST_DISTINCT or len(cases) > _MOST_REWRITTEN:
        raise InputError("The texts need reading.")
    return f"CASE {column} {' '.join(cases)} ELSE {column} END" if cases else column
