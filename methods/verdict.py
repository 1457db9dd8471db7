"""Whether a ranking can be relied on, and why not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from eigenrank.methods.arrays import Integers
from eigenrank.methods.diagnostics import Suitability
from eigenrank.methods.ranks import share_displaced, top_size
from eigenrank.methods.robustness import Refits, Variant

STABLE, CAUTION, REFERENCE_ONLY = LEVELS = ("stable", "caution", "reference_only")


@dataclass(frozen=True)
class Reason:
    """One rule that the ranking fell foul of, with the figures that say by how much."""

    level: str
    code: str
    figures: dict[str, object]


@dataclass(frozen=True)
class Verdict:
    level: str
    reasons: list[Reason]


def judge(
    ranks: Integers, data: Suitability, variants: Sequence[Variant], refits: Refits | None, suspects: int
) -> Verdict:
    """The gravest level that any reason calls for, with the gravest reasons first."""
    reasons = [*_data_reasons(data, suspects), *_variant_reasons(ranks, variants)]
    if refits:
        reasons += _refit_reasons(refits, data.n)
    reasons.sort(key=lambda reason: -LEVELS.index(reason.level))
    return Verdict(reasons[0].level if reasons else STABLE, reasons)


def _data_reasons(data: Suitability, suspects: int) -> Iterator[Reason]:
    if data.p == 0:
        yield Reason(REFERENCE_ONLY, "no_variation", {})
    if data.n < 3 * data.p:
        yield Reason(REFERENCE_ONLY, "small_sample", {"n": data.n, "p": data.p})
    if data.bartlett_p >= 0.01:
        yield Reason(CAUTION, "bartlett", {"p_value": data.bartlett_p})
    if data.cronbach_alpha < 0.5:
        yield Reason(CAUTION, "alpha", {"alpha": data.cronbach_alpha})
    if suspects:
        yield Reason(CAUTION, "suspect_typo", {"count": suspects})


def _variant_reasons(ranks: Integers, variants: Sequence[Variant]) -> Iterator[Reason]:
    top = top_size(len(ranks))
    for variant in variants:
        share = float(share_displaced(ranks, variant.ranks, top))
        if variant.judged and share > 0.25:
            level = REFERENCE_ONLY if share >= 0.5 else CAUTION
            yield Reason(level, "variant", {"share": share, "top": top, "variant": variant.name})


def _refit_reasons(refits: Refits, n: int) -> Iterator[Reason]:
    if refits.podium_displaced >= 2 / 3:
        yield Reason(REFERENCE_ONLY, "refit", {"share": refits.podium_displaced, "top": 3})
    if refits.top_displaced > 0.25:
        yield Reason(CAUTION, "refit", {"share": refits.top_displaced, "top": top_size(n)})
    share = refits.mean_range / n
    if share > 0.1:
        level = REFERENCE_ONLY if share > 0.2 else CAUTION
        yield Reason(level, "rank_range", {"places": refits.mean_range, "share": share})
