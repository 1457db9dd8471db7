"""Find the totals that rest on more or fewer rows than most do, where rows come at regular times."""

import numpy as np

from eigenrank.messages.findings import Finding
from eigenrank.methods.arrays import Integers
from eigenrank.schemas.findings import Findings
from eigenrank.spec.aggregation import CombinationRule, combination_rules
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.preparation.entities import display_names
from eigenrank.tasks.preparation.prepare import Prepared

# Counts of transactions differ by at least their square root. Regular rows differ by under this share of it.
_REGULAR = 0.25
_NOTABLE_SHARE = 0.05


def report_uneven_totals(findings: Findings, found: Prepared, spec: Spec) -> None:
    """Report each entity whose sum rests on an unusual number of rows, for its first such indicator.

    If the spec sets `min_rows`, it has said how few will do, and only sums of too many rows are reported.
    """
    rules, entities = combination_rules(spec), found.entities
    sums = [
        name for name in found.combined if name in spec.indicators and rules[name] == CombinationRule("sum")
    ]
    if not sums:
        return
    is_new = np.ones(len(entities), dtype=bool)
    for name in sums:
        total = found.combined[name]
        known = found.is_judged & ~np.isnan(total.values) & ~found.is_stated[:, found.names.index(name)]
        if usual := _usual_count(total.rows[known]):
            excess = total.rows - usual if spec.min_rows > 1 else np.abs(total.rows - usual)
            rows = np.flatnonzero(known & is_new & (excess > _NOTABLE_SHARE * usual))
            is_new[rows] = False
            findings.add(
                Finding.UNEVEN_TOTAL,
                group=entities["group_name"].take(rows).tolist(),
                entity=entities["entity"].take(rows).tolist(),
                indicator=name,
                shown=display_names(entities, rows),
                rows_behind=total.rows[rows].tolist(),
                usual=usual,
            )


def _usual_count(counts: Integers) -> int | None:
    """The number of rows that most entities have, or nearly have; None unless there is one above 1."""
    usual = int(np.median(counts)) if len(counts) else 0
    is_regular = usual > 1 and (np.abs(counts - usual) <= _REGULAR * np.sqrt(usual)).mean() > 0.5
    return usual if is_regular else None
