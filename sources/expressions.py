"""The spec's `columns` and `where`, as DuckDB parses them: what each refers to, and the SQL that runs it.

An expression is of one row's cells and nothing else, so that it gives the same wherever and whenever it runs.
"""

import json
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from eigenrank.messages.errors import EigenrankError, SpecError, did_you_mean
from eigenrank.sources.connections import rows, scratch_cursor

# A node of the tree that DuckDB's json_serialize_sql gives.
type Node = dict[str, Any]
# How a column is used: for what it says, as the text of its number or date, as that number or date, or to
# see whether it equals something.
AS_TEXT, TO_CAST, AS_VALUE, TO_MATCH = "text", "cast", "value", "match"
# From a column's name, its use and the texts that it is compared with, to the SQL that stands for it.
type Resolve = Callable[[str, str, list[str]], str]

_NOT_OF_ONE_ROW = ("SUBQUERY", "WINDOW", "STAR", "POSITIONAL_REFERENCE", "PARAMETER")
_OF_THE_MOMENT = re.compile(r"now|today|ago|getvariable|\w*(?:current_|transaction_|pg_|json_serialize_)\w+")
_JOINING_TEXT = ("||", "concat", "concat_ws")


class UnclearValueError(Exception):
    """A column is compared with a number or a date that is not written as SQL writes it."""


@dataclass(frozen=True)
class Expression:
    """The expression of the column `name`, or that of `where` if the name is empty."""

    name: str
    text: str

    def error(self, problem: str) -> SpecError:
        return SpecError(f"{self}\n  {problem}")

    def __str__(self) -> str:
        return f"{f'columns.{self.name}' if self.name else 'where'}: {self.text}"

    def references(self) -> list[str]:
        """The columns that the expression names. Raises SpecError unless it is valid and about one row."""
        found: dict[str, None] = {}

        def note(name: str, _use: str, _texts: list[str]) -> str:
            found[name] = None
            return "NULL"

        self.to_sql(note)
        return list(found)

    def to_sql(self, resolve: Resolve) -> str:
        """The expression as SQL, with each column replaced by what `resolve` gives for it."""
        try:
            tree = _parsed(self.text)
            self._rewrite(tree, AS_VALUE, [], resolve, ())
            return _written(tree)
        except ValueError as error:
            if isinstance(error, EigenrankError):
                raise
            raise self.error(
                f"{error} Put a column with spaces in \"double\" quotes, and a text in 'single' ones."
            ) from None
        except UnclearValueError as text:
            raise self.error(
                f"'{text}' is unclear. Write a number as 1000, and a date as '2024-01-31'."
            ) from None
        except RecursionError:
            raise self.error("It is nested too deeply. Split it into several columns.") from None

    def _rewrite(
        self, node: Node, use: str, texts: list[str], resolve: Resolve, own: Collection[str]
    ) -> None:
        """Replace the columns in a tree, in place. `own` are the parameters of the lambdas around it."""
        kind, function = node["class"], node.get("function_name", "").lower()
        if kind in _NOT_OF_ONE_ROW:
            raise self.error("It may use only its own row's columns: no other row, table or file.")
        if kind == "COLUMN_REF":
            if (name := ".".join(node["column_names"])) not in own:
                _replace(node, resolve(name, use, texts))
            return
        if function:
            # With one argument, age counts up to today.
            self._check_function(
                "today" if function == "age" and len(list(_children(node))) < 2 else function
            )
        if kind == "LAMBDA":
            own = [
                *own,
                *(
                    each["column_names"][0]
                    for each in (node["lhs"], *_children(node["lhs"]))
                    if "column_names" in each
                ),
            ]
        children = list(_children(node))
        beside = [
            each["literal"]["text"] for each in children if each.get("literal", {}).get("kind") == "STRING"
        ]
        # Among a function's arguments, a text is an option such as 'day', and no value to compare with.
        is_compared = not function or function in ("nullif", "ifnull")
        for position, child in enumerate(children):
            self._rewrite(child, _use_in(node, position), beside if is_compared else [], resolve, own)
        if function in ("greatest", "least"):
            # DuckDB would pass over a gap, and an order that never came would be 0 days late.
            gaps = " OR ".join(f"({_written(child)}) IS NULL" for child in children)
            _replace(node, f"CASE WHEN {gaps or 'false'} THEN NULL ELSE {_written(node)} END")

    def _check_function(self, name: str) -> None:
        kinds = {each.kind for each in _overloads(name)}
        if not kinds:
            raise self.error(f'There is no function "{name}".{did_you_mean(name, _functions())}')
        if not kinds & {"scalar", "macro"}:
            raise self.error(f"{name} is not about one row. To combine an entity's rows, use aggregate.")
        if _OF_THE_MOMENT.fullmatch(name) or any(each.is_volatile for each in _overloads(name)):
            raise self.error(
                f"{name} does not follow from the row, so a run could not be repeated. Remove it."
            )


def _children(node: Node) -> Iterator[Node]:
    """The expressions directly below a node, whatever the lists and keys that they are kept in."""
    for part in node.values():
        for each in part if isinstance(part, list) else [part]:
            if isinstance(each, dict):
                yield from [each] if "class" in each else _children(each)


def _use_in(parent: Node, position: int) -> str:
    """How a node uses its child at this position: AS_TEXT, TO_CAST, TO_MATCH or AS_VALUE."""
    if parent["class"] == "CAST":
        return AS_TEXT if parent["type_expr"].get("type_name", "").lower() in ("varchar", "text") else TO_CAST
    if parent["type"] in ("OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL"):
        return TO_CAST
    if re.fullmatch(r"COMPARE_(?:NOT_?)?(?:EQUAL|IN|DISTINCT_FROM)", parent["type"]):
        return TO_MATCH
    name = parent.get("function_name", "").lower()
    taken = (
        {each.types[position] for each in _overloads(name) if position < len(each.types)} if name else set()
    )
    takes_only_text = "VARCHAR" in taken and taken <= {"VARCHAR", "BLOB", "BIT", "ANY[]", "T[]", "JSON"}
    return (
        AS_TEXT
        if takes_only_text or name in _JOINING_TEXT or (name, position) == ("split_part", 0)
        else AS_VALUE
    )


@dataclass(frozen=True)
class _Overload:
    kind: str
    types: list[str | None]
    is_volatile: bool


@cache
def _functions() -> dict[str, list[_Overload]]:
    """The overloads of DuckDB's own functions, by name. A user's database adds none to them."""
    sql = (
        "SELECT function_name, function_type, parameter_types, stability = 'VOLATILE' FROM duckdb_functions()"
    )
    found: dict[str, list[_Overload]] = {}
    with scratch_cursor() as cursor:
        for name, *overload in rows(cursor, sql):
            found.setdefault(name, []).append(_Overload(*overload))
    return found


def _overloads(name: str) -> list[_Overload]:
    return _functions().get(name, [])


@lru_cache(maxsize=1_024)
def _serialized(sql: str) -> str:
    with scratch_cursor() as cursor:
        return str(rows(cursor, "SELECT json_serialize_sql(?::VARCHAR)", f"SELECT {sql}")[0][0])


def _parsed(sql: str) -> Node:
    """The tree of one expression. Raises ValueError if the text is anything else."""
    result, bare = json.loads(_serialized(sql)), json.loads(_serialized("1"))["statements"][0]["node"]
    if result["error"] and result["error_type"] == "parser":
        raise ValueError(f"It is not valid: {result['error_message']}.")
    statement, *others = [each["node"] for each in result.get("statements", [{"node": {}}])]
    selected = statement.get("select_list", [])
    if others or len(selected) != 1 or selected[0]["alias"] or _clauses(statement) != _clauses(bare):
        raise ValueError("It must be one expression, and no more.")
    return dict(selected[0])


def _clauses(statement: Node) -> str:
    return re.sub(r'"query_location\w*": \d+', "", json.dumps(statement | {"select_list": []}))


def _written(node: Node) -> str:
    tree = json.loads(_serialized("1"))
    tree["statements"][0]["node"]["select_list"] = [node]
    with scratch_cursor() as cursor:
        return str(rows(cursor, "SELECT json_deserialize_sql(?::JSON)", json.dumps(tree))[0][0]).removeprefix(
            "SELECT "
        )


def _replace(node: Node, sql: str) -> None:
    replacement = _parsed(sql)
    node.clear()
    node.update(replacement)
