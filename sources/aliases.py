"""Give renamed and merged entities their present names, and find the names that may need that."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process

from eigenrank.schemas.coercion import as_text
from eigenrank.schemas.table import with_columns
from eigenrank.schemas.text import TEXT
from eigenrank.sources.names import fold_name
from eigenrank.spec.evaluation import Spec

MOST_COMPARED = 5_000
# Austria and Australia are 88 alike, and the Carolinas 86.
_LEAST_LIKENESS = 90
_LEGAL_FORMS = re.compile(
    r"\b(?:ltd|limited|inc|incorporated|corp|corporation|co|company|llc|plc|gmbh|ag|kg|sa|bv|nv|pvt|pty)\b"
    r"|(?:股份)?有限(?:责任)?公司"
)


def with_aliases(rows: pd.DataFrame, spec: Spec) -> pd.DataFrame:
    """The rows with each alias replaced, in any spelling. Its rows take the label of the entity they join."""
    if not spec.aliases:
        return rows
    ids = as_text(rows[spec.entity.id])
    key = str if spec.entity.exact else fold_name
    by_key = {key(alias): name for alias, name in spec.aliases.items()}
    present = set(spec.aliases.values())
    new_names = {
        each: by_key[key(each)]
        for each in ids.dropna().unique()
        if key(each) in by_key and each not in present
    }
    renamed = ids.map(new_names).astype(ids.dtype)
    columns = {spec.entity.id: renamed.fillna(ids)}
    if label := spec.entity.label:
        labels = as_text(rows[label])
        columns[label] = renamed.map(labels.groupby(ids).last()).astype(ids.dtype).fillna(labels)
    return with_columns(rows, columns)


def nearly_alike(names: list[str]) -> Iterator[tuple[str, str]]:
    """The pairs of names that differ only by a slip or a legal form, and have the same numbers in them."""
    ordered = pd.Series(names, dtype=TEXT).sort_values()
    numbers = ordered.str.replace(r"\P{Nd}+", " ", regex=True).str.strip()
    is_shared = numbers.duplicated(keep=False)
    by_numbers: dict[str, list[str]] = {}
    for own, name in zip(numbers[is_shared], ordered[is_shared], strict=True):
        by_numbers.setdefault(own, []).append(name)
    for alike in by_numbers.values():
        cores = [
            " ".join(_LEGAL_FORMS.sub("", re.sub(r"[^\w\s]", "", fold_name(each))).split()) or each
            for each in alike
        ]
        likeness = process.cdist(
            cores, cores, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS, dtype=np.uint8
        )
        yield from ((alike[i], alike[j]) for i, j in np.argwhere(np.triu(likeness, 1)).tolist())
