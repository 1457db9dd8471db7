"""The doubts about a group's ranking that come from its data: who is unranked, and what looks unsound."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from eigenrank.messages.errors import listed
from eigenrank.messages.findings import Finding
from eigenrank.messages.verdicts import UNRANKED_FOR
from eigenrank.messages.words import joined
from eigenrank.methods.arrays import Flags
from eigenrank.methods.verdict import CAUTION, Reason, doubtful_leaders, unranked_level
from eigenrank.schemas.results import EXCLUDED, INCOMPLETE, RANKED
from eigenrank.tasks.matrices import group_slices
from eigenrank.tasks.stages import Scored
from eigenrank.tasks.validation.carrying import end_in_months

# Each of these findings about a ranked entity is a reason for caution.
_OF_ENTITIES = (Finding.SUSPECT_TYPO, Finding.UNEVEN_TOTAL)


def doubts_by_group(scored: Scored) -> dict[str, list[Reason]]:
    """Each group's reasons for its verdict. A reason of the level `stable` is only for information."""
    flagged = {
        each: scored.have_finding(each)[scored.is_ranked] for each in (*_OF_ENTITIES, Finding.THIN_SAMPLE)
    }
    ranks, fields = scored.scores["rank"].to_numpy(np.int64), group_slices(scored.entities)
    is_partial = Finding.NOT_WHOLE.value.code in scored.findings["code"].unique()
    is_stale = _have_stale_values(scored)[scored.is_ranked]
    doubts = {}
    for group, rows in scored.groups.items():
        counts = {finding.value.code: int(flagged[finding][rows].sum()) for finding in _OF_ENTITIES}
        doubts[group] = own = [Reason(CAUTION, code, {"count": n}) for code, n in counts.items() if n]
        if is_partial:
            own.append(Reason(CAUTION, "partial_period", {}))
        if names := scored.models[group].reversed:
            own.append(Reason(CAUTION, "reversed", {"names": listed(names)}))
        own += doubtful_leaders("thin_leaders", ranks[rows], flagged[Finding.THIN_SAMPLE][rows])
        own += doubtful_leaders("stale_leaders", ranks[rows], is_stale[rows])
        own += _unranked(scored, fields[group])
    return doubts


def _have_stale_values(scored: Scored) -> Flags:
    """Which entities have a value that is carried on, and not interpolated, from over a year before."""
    carried = scored.carried[scored.carried["to_period"].isna()]
    year_ago = end_in_months(scored.period) - 12
    old = [each for each in carried["from_period"].unique() if end_in_months(each) < year_ago]
    return scored.are_among(carried[carried["from_period"].isin(old)])


def _unranked(scored: Scored, rows: slice) -> Iterator[Reason]:
    """A reason that says how many of a group's entities have no rank, and why. Summaries do not count."""
    if scored.is_ranked[rows].all():
        return
    counts = Counter(scored.standing["status"][rows][~scored.is_summary[rows]].value_counts().to_dict())
    ranked = counts.pop(RANKED)
    if not counts:
        return
    outliers = int((scored.standing["outlier"][rows] & (scored.standing["status"][rows] == EXCLUDED)).sum())
    for_want_of_data = counts[INCOMPLETE] + outliers
    figures = {"count": counts.total(), "field": ranked + counts.total()}
    yield Reason(
        unranked_level(ranked, counts.total() - for_want_of_data, for_want_of_data),
        "unranked",
        {**figures, "why": joined([UNRANKED_FOR[str(why)].filled(count=n) for why, n in counts.items()])},
    )
