"""Whether a ranking can be relied on, and why not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from eigenrank.methods.draws import Ranges
from eigenrank.methods.group_fit import GroupFit
from eigenrank.methods.ranks import top_size
from eigenrank.methods.variants import JUDGED_VARIANTS, Variants

STABLE, CAUTION, REFERENCE_ONLY = LEVELS = ("stable", "caution", "reference_only")
# When more than this share of the top changes, it counts against a ranking.
NOTABLE_SHARE = 0.25


@dataclass(frozen=True)
class Reason:
    """One rule that the ranking breaks, with the figures that say by how much."""

    level: str
    code: str
    figures: dict[str, object]
    dimension: str = ""


@dataclass(frozen=True)
class Verdict:
    level: str
    reasons: list[Reason]


def judge(fitted: GroupFit, variants: Variants, ranges: Ranges | None, doubts: Sequence[Reason]) -> Verdict:
    """The gravest level that any reason calls for, with the gravest reasons first.

    `doubts` are the reasons that screening and scoring have found.
    """
    reasons = [*doubts, *_variant_reasons(variants), *(_range_reasons(ranges) if ranges else ())]
    for dimension, data in fitted.under_pca.items():
        if data.n < 3 * data.p:
            reasons.append(Reason(REFERENCE_ONLY, "small_sample", {"n": data.n, "p": data.p}, dimension))
        if data.bartlett_p >= 0.01:
            reasons.append(Reason(CAUTION, "bartlett", {"p_value": data.bartlett_p}, dimension))
    if fitted.suitability.p == 0:
        reasons.append(Reason(REFERENCE_ONLY, "no_variation", {}))
    reasons.sort(key=lambda reason: -LEVELS.index(reason.level))
    return Verdict(reasons[0].level if reasons else STABLE, reasons)


def _variant_reasons(variants: Variants) -> Iterator[Reason]:
    top = top_size(variants.ranks.shape[1])
    for name, share in zip(variants.names, variants.top_displaced.tolist(), strict=True):
        if name in JUDGED_VARIANTS and share > NOTABLE_SHARE:
            level = REFERENCE_ONLY if share >= 0.5 else CAUTION
            yield Reason(level, "variant", {"share": share, "top": top, "variant": name})


def _range_reasons(ranges: Ranges) -> Iterator[Reason]:
    n = len(ranges.rank_low)
    if ranges.podium_displaced >= 2 / 3:
        yield Reason(CAUTION, "refit", {"share": ranges.podium_displaced, "top": 3})
    if ranges.top_displaced > NOTABLE_SHARE:
        yield Reason(CAUTION, "refit", {"share": ranges.top_displaced, "top": top_size(n)})
    share = ranges.mean_range / n
    if share > 0.1:
        level = REFERENCE_ONLY if share > 0.2 else CAUTION
        yield Reason(level, "rank_range", {"places": ranges.mean_range, "share": share})
