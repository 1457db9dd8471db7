"""Find names that are spelt in several ways: in case, in spaces, or in how an accent is encoded."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenrank.schemas.coercion import as_text
from eigenrank.schemas.text import TEXT, to_arrow


class Spellings(NamedTuple):
    """The spellings of one name, with the preferred one first, and whether they were merged."""

    names: list[str]
    merged: bool


def unify(
    column: "pd.Series[Any]",
    period: NDArray[np.signedinteger],
    row_keys: Sequence[Any] | None,
    preferred: Collection[str],
    labels: "pd.Series[Any] | None" = None,
) -> "tuple[pd.Series[Any], list[Spellings]]":
    """Give each name one spelling, and return the column and the names that had several.

    The spelling is a `preferred` one if there is any, and otherwise the earliest.

    Spellings stay apart if making them one would repeat a row: one with the same period and `row_keys`.
    Those are None where rows may repeat. Ids whose `labels` differ are no spellings of one name at all.
    """
    if column.dtype.kind in "biuf" or _is_uniform(to_arrow(text := as_text(column))):
        return column, []
    codes, distinct = pd.factorize(text)
    kinds = pd.factorize(_folded(pa.array(distinct)))[0]
    varies = np.append(np.bincount(kinds)[kinds] > 1, False)[codes]
    if not varies.any():
        return column, []

    rows = pd.DataFrame({"kind": kinds[codes], "period": period, "name": text.array})
    rows = rows.assign(**{f"key {k}": as_text(each).array for k, each in enumerate(row_keys or ())})[varies]
    if labels is not None:
        rows = rows[_share_a_label(rows, _folded(to_arrow(as_text(labels[varies]))))]
    spelt = rows.drop_duplicates()
    apart = set() if row_keys is None else set(spelt["kind"][spelt.drop(columns="name").duplicated()])
    uses = rows.groupby(["kind", "period", "name"]).size().reset_index(name="uses")
    uses["is_other"] = ~uses["name"].isin(preferred)
    order = ["is_other", "period", "uses", "name"]
    ordered = uses.sort_values(order, ascending=[True, True, False, True]).drop_duplicates("name")
    found = [Spellings(names.tolist(), kind not in apart) for kind, names in ordered.groupby("kind")["name"]]
    chosen = {name: each.names[0] for each in found if each.merged for name in each.names[1:]}
    return text.map(chosen).fillna(text).astype(TEXT) if chosen else column, found


def _folded(names: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """The names without their differences in case, spaces and encoding."""
    plain = pc.utf8_lower(pc.utf8_normalize(names, "NFKD"))
    plain = pc.replace_substring_regex(pc.replace_substring_regex(plain, r"\p{Cf}", ""), r"\s+", " ")
    return np.asarray(pc.utf8_trim_whitespace(plain).to_numpy(zero_copy_only=False))


def _share_a_label(rows: pd.DataFrame, labels: NDArray[Any]) -> "pd.Series[bool]":
    """For each row, whether some label is common to all spellings of its id that have one."""
    pairs = rows[["kind", "name"]].assign(label=labels).dropna().drop_duplicates()
    spellings = pairs.groupby("kind")["name"].nunique()
    sharing = pairs.groupby(["kind", "label"]).size().groupby("kind").max()
    return ~rows["kind"].isin(spellings.index[sharing < spellings])


def _is_uniform(text: pa.ChunkedArray) -> bool:
    """Whether no name can have two spellings. For ids that is far quicker to tell than to compare them."""
    is_plain = (
        pc.all(pc.ascii_is_printable(text)).as_py() and not pc.any(pc.match_substring(text, "  ")).as_py()
    )
    return bool(is_plain) and (pc.ascii_upper(text).equals(text) or pc.ascii_lower(text).equals(text))
