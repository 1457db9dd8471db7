"""The words for the outcome of a user's rule. The English quotes the rule as Great Expectations has it."""

from collections.abc import Mapping
from typing import Any

from eigenrank.messages.errors import counted
from eigenrank.messages.words import Words

_SUBJECTS = {
    "column_values": "的数值",
    "column_mean": "的均值",
    "column_median": "的中位数",
    "column_sum": "的总和",
    "column_min": "的最小值",
    "column_max": "的最大值",
    "table_row_count": "行数",
}
_DEMANDS = {"to_not_be_null": "不得为空", "to_be_unique": "不得重复"}


def _in_chinese(kind: str, arguments: Mapping[str, Any], number: int, column: str) -> str:
    """What a rule demands, in Chinese. A rare kind of rule is only named by its number."""
    subject, _, demand = kind.removeprefix("expect_").partition("_to_")
    bounds = "且".join(
        f"{words} {arguments[key]}"
        for key, words in (("min_value", "不低于"), ("max_value", "不高于"))
        if arguments.get(key) is not None
    )
    demands = _DEMANDS | {
        "to_be_between": f"应{bounds}",
        "to_equal": f"应为 {arguments.get('value')}",
        "to_be_in_set": f"应属于 {'、'.join(map(str, arguments.get('value_set') or ()))}",
    }
    if subject in _SUBJECTS and f"to_{demand}" in demands:
        return f"{column} {_SUBJECTS[subject]}{demands[f'to_{demand}']}".strip()
    return f"第 {number} 条规则（{column}）" if column else f"第 {number} 条规则"


def rule_in_words(
    kind: str, arguments: Mapping[str, Any], number: int, column: str, failure: Words | None
) -> Words:
    """The sentence that says whether a rule is met. `failure` is an ending from below, or None."""
    call = f"{kind}({', '.join(f'{key}={value}' for key, value in arguments.items())})"
    chinese = _in_chinese(kind, arguments, number, column)
    if failure is None:
        return Words(f"{call} is met.", f"{chinese}。")
    return Words(f"{call} is not met{failure.en}.", f"{chinese}{failure.zh}。")


def broken_by_rows(entity_column: str, examples: list[tuple[str, object]], count: int) -> Words:
    """The ending for a rule that `count` rows break, with examples of their entities and values."""
    shown = [(name, f"{value:.10g}" if isinstance(value, float) else value) for name, value in examples]
    english = ", ".join(f'{entity_column} "{name}": {value}' for name, value in shown)
    chinese = "、".join(f"{name}（{value}）" for name, value in shown)
    if count > len(shown):
        english += ", ..."
        chinese += "等"
    return Words(f" by {counted(count, 'row')}: {english}", f"，有 {count:,} 行不符：{chinese}")


BROKEN_BY_FIGURE = Words(": the data gives {observed:.200}", "，实际为 {observed:.200}")
NOT_EVALUATED = Words(", as it cannot be evaluated: {cause}", "无法检验")
NO_EVIDENCE = Words("", "")
