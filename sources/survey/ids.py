"""Tell ids, coordinates and bounds from measurements, by the columns beside them."""

import re
from itertools import pairwise

import numpy as np

from eigenrank.sources.statistics_files import LABELS
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.columns import Column, Kind, combinations
from eigenrank.sources.survey.heads import counts_up
from eigenrank.sources.survey.ratings import are_truths, known_ratings
from eigenrank.sources.written_periods import period_in


def tell_ids_from_numbers(columns: list[Column]) -> None:
    """Correct the kind of each column of numbers that measures nothing, and drop the labels of scales."""
    named = {each.name: each for each in columns}
    for column in [each for each in columns if each.kind == Kind.NUMBERS]:
        labels, bounded = named.get(column.name + LABELS), named.get(clues.BOUND.sub("", column.name), column)
        # In Stata and SPSS, labelled numbers are codes, unless their labels lie on a scale.
        if labels and (are_truths(labels.texts) or known_ratings(labels.texts)):
            columns.remove(labels)
        elif labels:
            column.kind = Kind.ID
        elif bounded is not column and bounded.kind == Kind.NUMBERS:
            column.kind = Kind.BOUND
        elif _could_be_id(column) and _is_fixed(column, columns):
            column.kind = Kind.FIXED
    _tell_by_place([each for each in columns if not each.place and each.kind != Kind.EMPTY])


def _could_be_id(column: Column) -> bool:
    return column.kind in (Kind.NUMBERS, Kind.FIXED) and column.is_whole and not period_in(column.name)


def _is_fixed(column: Column, columns: list[Column]) -> bool:
    """Whether each number always goes with one name, or else comes once in most of the periods."""
    height = len(column.cells)
    if not 5 <= len(column.texts) <= height / 1.8:
        return False
    names = (each for each in columns if each.kind == Kind.TEXT)
    times = [each for each in columns if each.kind in (Kind.TIMES, Kind.PARTS_OF_YEARS)]
    return any(column.count == each.count == combinations(column, each) for each in names) or (
        3 * combinations(*times) < height <= 1.5 * column.count * combinations(*times)
        and combinations(column, *times) == height
    )


def _tell_by_place(columns: list[Column]) -> None:
    """Find the ids and coordinates among the names at a table's left edge, before its first measurement."""
    for k, (column, after) in enumerate(pairwise(columns)):
        is_first = all(each.kind == Kind.COUNTER for each in columns[:k])
        names = [each for each in columns[: k + 2] if each.kind == Kind.TEXT and each.count >= column.count]
        is_before_name = names == [after] or (is_first and after.kind == Kind.TEXT)
        is_before_key = after.kind == Kind.ID or _is_serial(after) or is_before_name
        is_like_key = _is_distinct(column) or (is_first and _could_be_id(column) and column.is_even)
        if _is_serial(column) or (is_like_key and is_before_key) or _is_category(column, after):
            # Next year's table may number its rows otherwise, so that is no id to keep a history by.
            is_numbering = counts_up(column.texts) and column.count == len(column.cells)
            column.kind = Kind.COUNTER if is_numbering else Kind.ID
        elif column.kind == Kind.NUMBERS:
            if _are_coordinates(column, after, columns[k + 2 :]):
                column.kind = after.kind = Kind.COORDINATE
            return


def _is_distinct(column: Column) -> bool:
    """Whether the column has a whole number of its own for each entity."""
    return _could_be_id(column) and (column.kind == Kind.FIXED or column.count == len(column.cells))


def _is_category(column: Column, after: Column) -> bool:
    """Whether a few whole numbers of several digits keep coming back, and a column of text follows."""
    is_repeated = _could_be_id(column) and 1 < column.count <= len(column.cells) / 4
    return is_repeated and after.kind == Kind.TEXT and column.is_even and len(column.texts[0]) > 1


def _is_serial(column: Column) -> bool:
    """Whether long whole numbers rise in even steps here and there, as official codes do."""
    if not (_is_distinct(column) and column.is_even and len(column.texts[0]) > 3):
        return False
    steps = np.diff([int(text) for text in column.texts])
    return bool(len(steps) > 4 and steps.min() > 0 and 3 * np.unique_counts(steps).counts.max() > len(steps))


def _are_coordinates(first: Column, second: Column, later: list[Column]) -> bool:
    """Whether two columns are degrees, to the five or so decimals that no later measurement has."""

    def share_precise(column: Column) -> float:
        precise = [text for text in column.texts if re.fullmatch(r"-?(?:1[0-7]|\d)?\d\.\d{4,8}", text)]
        return len(precise) / max(len(column.texts), 1)

    if min(share_precise(first), share_precise(second)) <= 0.8:
        return False
    others = [each for each in later if each.kind == Kind.NUMBERS]
    has_tens = any(re.match(r"-?\d\d", text) for text in first.texts + second.texts)
    return has_tens and bool(others) and all(share_precise(each) <= 0.2 for each in others)
