"""Whether a ranking can be relied on, and why not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from eigenrank.methods.diagnostics import Suitability
from eigenrank.methods.ranks import top_size
from eigenrank.methods.robustness import JUDGED_VARIANTS, Refits, Variants

STABLE, CAUTION, REFERENCE_ONLY = LEVELS = ("stable", "caution", "reference_only")
# When more than this share of the top changes, it counts against a ranking.
NOTABLE_SHARE = 0.25


@dataclass(frozen=True)
class Reason:
    """One rule that the ranking breaks, with the figures that say by how much."""

    level: str
    code: str
    figures: dict[str, object]


@dataclass(frozen=True)
class Verdict:
    level: str
    reasons: list[Reason]


def judge(
    data: Suitability,
    under_pca: Sequence[Suitability],
    variants: Variants,
    refits: Refits | None,
    suspects: int,
) -> Verdict:
    """The gravest level that any reason calls for, with the gravest reasons first.

    `under_pca` describes each set of indicators that PCA weighs.
    """
    reasons = [*(reason for each in under_pca for reason in _pca_reasons(each)), *_variant_reasons(variants)]
    if data.p == 0:
        reasons.append(Reason(REFERENCE_ONLY, "no_variation", {}))
    if suspects:
        reasons.append(Reason(CAUTION, "suspect_typo", {"count": suspects}))
    if refits:
        reasons += _refit_reasons(refits, len(refits.rank_low))
    reasons.sort(key=lambda reason: -LEVELS.index(reason.level))
    return Verdict(reasons[0].level if reasons else STABLE, reasons)


def _pca_reasons(data: Suitability) -> Iterator[Reason]:
    if data.n < 3 * data.p:
        yield Reason(REFERENCE_ONLY, "small_sample", {"n": data.n, "p": data.p})
    if data.bartlett_p >= 0.01:
        yield Reason(CAUTION, "bartlett", {"p_value": data.bartlett_p})
    if data.cronbach_alpha < 0.5:
        yield Reason(CAUTION, "alpha", {"alpha": data.cronbach_alpha})


def _variant_reasons(variants: Variants) -> Iterator[Reason]:
    top = top_size(variants.ranks.shape[1])
    for name, share in zip(variants.names, variants.top_displaced.tolist(), strict=True):
        if name in JUDGED_VARIANTS and share > NOTABLE_SHARE:
            level = REFERENCE_ONLY if share >= 0.5 else CAUTION
            yield Reason(level, "variant", {"share": share, "top": top, "variant": name})


def _refit_reasons(refits: Refits, n: int) -> Iterator[Reason]:
    if refits.podium_displaced >= 2 / 3:
        yield Reason(REFERENCE_ONLY, "refit", {"share": refits.podium_displaced, "top": 3})
    if refits.top_displaced > NOTABLE_SHARE:
        yield Reason(CAUTION, "refit", {"share": refits.top_displaced, "top": top_size(n)})
    share = refits.mean_range / n
    if share > 0.1:
        level = REFERENCE_ONLY if share > 0.2 else CAUTION
        yield Reason(level, "rank_range", {"places": refits.mean_range, "share": share})
