"""Numbers as people write them in files."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenrank.messages.errors import InputError
from eigenrank.schemas.coercion import NO_VALUE, PLAIN_NUMBER

# Eurostat's flags, in their order, and footnote marks.
_FLAGS = r"([\d%])(?: \(?b?d?e?f?p?r?s?u?\)?|\([eprs]\)| ?[*†‡¹²³]+)$"
_CURRENCY = r"[A-Z]{0,2}\p{Sc}|元|USD|EUR|GBP|CHF|CNY|RMB|JPY|INR"
_SAME_CURRENCY = {"元": "¥", "RMB": "¥", "CNY": "¥", "USD": "$", "US$": "$", "EUR": "€"}
# A word after a space, the x of a multiple, or a measure word of Chinese. Other letters are part of a name.
_UNIT = (
    r"^(?P<number>[-+(]?\d[\d.,']*\)?)"
    r"(?P<unit> \pL[\pL/.²³]{0,11}|[x×倍]|小时|分钟|[天件次人个吨家分]|[万亿]元?)$"
)
_TRUTHS = {"true": "1", "false": "0"}


def _number_with(decimal: str, grouping: str) -> str:
    """The pattern of a number with these marks. Digits come in threes, or in India in twos and a three."""
    whole = (
        rf"(?:\d+|[1-9]\d{{0,2}}(?:[{grouping} ']\d{{3}})+|[1-9]\d?(?:[{grouping}]\d\d)+[{grouping}]\d{{3}})"
    )
    return rf"^[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?$"


def _matches(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return np.asarray(pc.match_substring_regex(cells, pattern))


def _in_ordinary_characters(cells: pa.Array) -> pa.Array:
    """The cells without flags or footnote marks, and with ASCII in place of wide digits and dashes."""
    cells = pc.utf8_normalize(pc.replace_substring_regex(cells, _FLAGS, r"\1"), "NFKC")
    return pc.replace_substring(pc.replace_substring(cells, "−", "-"), "\N{RIGHT SINGLE QUOTATION MARK}", "'")


def _without_signs(cells: pa.Array) -> pa.Array:
    """The cells without currency or percent signs. Accountants write −5 as (5) or 5-."""
    cells = pc.replace_substring_regex(
        cells, rf"^([(+-]?) ?(?:{_CURRENCY}) ?| ?(?:{_CURRENCY}|%)(\)?)$", r"\1\2"
    )
    return pc.replace_substring_regex(
        cells, r"^\(([\d.,' ]+)\)$|^([\d.,' ]+)-$|^[-–] ?([\d.,' ]+)$", r"-\1\2\3"
    )


def are_numbers(cells: Iterable[str] | pa.Array) -> NDArray[np.bool_]:
    """Which texts can be read as a number, with a decimal point or with a decimal comma."""
    texts = pc.utf8_trim_whitespace(pa.array(cells, pa.string()).fill_null(""))
    found = _matches(texts, PLAIN_NUMBER).copy()
    bare = _without_signs(_in_ordinary_characters(texts.filter(~found)))
    found[~found] = _matches(bare, f"{_number_with('.', ',')}|{_number_with(',', '.')}")
    return found


def without_unit(cells: pa.Array) -> pa.Array:
    """The cells without a unit, such as days, if every one that has a digit ends in the same unit."""
    if not _matches(cells[:100], _UNIT).any():
        return cells
    units = pc.extract_regex(cells.filter(_matches(cells, r"\d")), _UNIT)
    if (
        units.null_count
        or len({each.lower().rstrip("s.") for each in units.field("unit").unique().tolist()}) > 1
    ):
        return cells
    return pc.replace_substring_regex(cells, _UNIT, r"\1")


def has_codes(cells: pa.Array) -> bool:
    """Whether some texts are digits that a number would not keep: with a zero in front, or too many."""
    return bool(_matches(cells, r"^(?:0\d+|\d{16,})$").any())


@dataclass(frozen=True)
class WrittenNumbers:
    """A column of trimmed text. `typed` marks a workbook's numbers, and `shown` its percentages."""

    name: str
    cells: pa.Array
    typed: NDArray[np.bool_]
    shown: NDArray[np.bool_]

    @cached_property
    def _all_plain(self) -> pa.Array | None:
        """The numbers, if every cell is a plain one. Arrow tells that three times as fast as a pattern."""
        with suppress(pa.ArrowInvalid):
            if _matches(self.cells[:100], PLAIN_NUMBER).all():
                numbers = self.cells.cast(pa.float64())
                return numbers if np.isfinite(numbers).all() else None
        return None

    @cached_property
    def _is_plain(self) -> NDArray[np.bool_]:
        return (
            _matches(self.cells, PLAIN_NUMBER)
            if self._all_plain is None
            else np.ones(len(self.cells), dtype=bool)
        )

    @cached_property
    def _dressed(self) -> pa.Array:
        """The cells that are more than digits and a point, in ordinary characters."""
        return _in_ordinary_characters(self.cells.filter(~self._is_plain))

    @cached_property
    def _bare(self) -> pa.Array:
        """The dressed cells without their signs of currency or percent."""
        return _without_signs(self._dressed)

    @cached_property
    def marks(self) -> dict[str, str]:
        """A cell that shows each decimal mark, "." or ","; and under "?" one that either would read."""
        # The first few nearly always settle it.
        for rows in (slice(100), slice(None)):
            plain = self.cells[rows].filter(self._is_plain[rows] & ~self.typed[rows])
            written = pa.concat_arrays([plain, self._bare])
            cells = written.filter(_matches(written, "[.,]"))
            point, comma = (_matches(cells, _number_with(*marks)) for marks in (".,", ",."))
            kinds = {".": point & ~comma, ",": comma & ~point, "?": point & comma}
            if kinds["."].any():
                break
        return {mark: cells[int(found.argmax())].as_py() for mark, found in kinds.items() if found.any()}

    @cached_property
    def has_percent(self) -> bool:
        return bool(self.shown.any() or _matches(self._dressed, r"\d ?%").any())

    def read(self, decimal: str, percent: str | None) -> pa.Array:
        """The column as numbers; or, if some cells are none, as text with the others written plainly."""
        if self._all_plain is not None and decimal == "." and not self.shown.any():
            return self._all_plain
        grouping = "," if decimal == "." else "."
        is_percent = _matches(self._dressed, "%")
        cells = pc.replace_with_mask(self.cells, pa.array(~self._is_plain), self._bare)
        rewritten = ~self._is_plain if decimal == "." else ~self.typed
        valid = rewritten.copy()
        valid[rewritten] = _matches(cells.filter(rewritten), _number_with(decimal, grouping))
        plain = pc.replace_substring(
            pc.replace_substring_regex(cells.filter(valid), f"[{grouping} ']", ""), decimal, "."
        )
        numbers = np.full(len(cells), np.nan)
        readable = valid | ~rewritten
        numbers[readable] = (
            pc.replace_with_mask(cells, pa.array(valid), plain).filter(readable).cast(pa.float64())
        )
        percentages, empty = np.zeros((2, len(cells)), dtype=bool)
        percentages[~self._is_plain] = is_percent
        empty[~self._is_plain] = _matches(self._bare, NO_VALUE)
        self._refuse_mixed_units(numbers, (percentages | self.shown) & readable, percent)
        scaled, factor = (self.shown, 100) if percent == "points" else (percentages, 0.01)
        # 7.7 × 0.01 is not quite 0.077, and a gate would notice.
        numbers[scaled] = [float(f"{each:.15g}") for each in numbers[scaled] * factor]
        for word, number in _TRUTHS.items() if not (readable | empty).all() else ():
            found = np.asarray(pc.equal(pc.utf8_lower(self.cells), word))
            numbers[found] = float(number)
            readable[found] = True
        values = pa.array(numbers, from_pandas=True)
        if (readable | empty).all():
            return values
        # An unreadable 1.5 must not be read later under another convention.
        unread = pc.if_else(
            self._is_plain, pc.binary_join_element_wise(self.cells, "(decimal is ,)", " "), self.cells
        )
        return pc.if_else(readable | empty, values.cast(pa.string()), unread)

    def _refuse_mixed_units(
        self, numbers: NDArray[np.float64], percentages: NDArray[np.bool_], percent: str | None
    ) -> None:
        """Raise if the column mixes percentages with plain numbers, or two currencies."""
        others = ~percentages & (np.abs(numbers) > 0)
        # Among points, 0.95 may well be 95%.
        in_doubt = not percent or (percent == "points" and (np.abs(numbers[others]) < 1).all())
        if percentages.any() and others.any() and in_doubt:
            first, other = int(percentages.argmax()), int(others.argmax())
            shows = f"{100 * numbers[first]:.10g}%" if self.shown[first] else self.cells[first]
            examples = f'"{shows}" and "{self.cells[other]}"'
            raise InputError(
                f'Column "{self.name}" has numbers with and without %, such as {examples}. '
                "Write them alike, or set source.percent to fraction (12% is 0.12) or points (12% is 12)."
            )
        found = pc.extract_regex(self._dressed, f"(?P<sign>{_CURRENCY})").drop_null()
        signs = found.field("sign").unique().to_pylist()
        if len({_SAME_CURRENCY.get(sign, sign) for sign in signs}) > 1:
            raise InputError(
                f'Column "{self.name}" mixes the currencies {" and ".join(signs)}. Convert them to one.'
            )


def decimal_mark(column: WrittenNumbers, in_file: set[str], usual: str | None) -> str:
    """A column's decimal mark: what its cells show, or else the rest of the file, or else the `usual` one."""
    own = column.marks.keys() - {"?"}
    if len(own) > 1:
        raise InputError(
            f'Column "{column.name}" has both a decimal point and a decimal comma: "{column.marks["."]}" '
            f'and "{column.marks[","]}". Write them alike; source.decimal lists the cells that differ.'
        )
    shown = own or in_file - {"?"} or {usual} - {None}
    if len(shown) != 1 and "?" in column.marks:
        raise InputError(
            f'Column "{column.name}": "{column.marks["?"]}" may have decimals or thousands. '
            'Set source.decimal to "." or ",".'
        )
    return str(next(iter(shown))) if len(shown) == 1 else "."
