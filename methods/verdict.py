"""Whether a ranking can be relied on, and why not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, Integers
from eigenrank.methods.draws import Ranges
from eigenrank.methods.group_fit import GroupFit
from eigenrank.methods.model import Model
from eigenrank.methods.ranks import top_size
from eigenrank.methods.recipe import Recipe
from eigenrank.methods.variants import JUDGED_VARIANTS, Variants

STABLE, CAUTION, REFERENCE_ONLY = LEVELS = ("stable", "caution", "reference_only")
# When more than this share of the top changes, it counts against a ranking.
NOTABLE_SHARE = 0.25
# A winner that could fall below the top, or below this place, is no clear winner.
_WINNERS_WORST = 20
# A winner that a cap puts below this place owed its place to one value.
_CAPPED_WORST = 5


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


def judge(
    fitted: GroupFit, ranks: Integers, variants: Variants, ranges: Ranges | None, doubts: Sequence[Reason]
) -> Verdict:
    """Give a ranking its verdict: the gravest level that any reason calls for, with the gravest reason first.

    `doubts` are the reasons that screening and scoring have found.
    """
    reasons = [*doubts, *_tie_reasons(ranks), *_variant_reasons(variants, fitted.model.recipe)]
    reasons += _range_reasons(ranks, ranges) if ranges else ()
    for dimension, data in fitted.under_pca.items():
        if data.n < 3 * data.p:
            reasons.append(Reason(REFERENCE_ONLY, "small_sample", {"n": data.n, "p": data.p}, dimension))
        if data.bartlett_p >= 0.01:
            reasons.append(Reason(CAUTION, "bartlett", {"p_value": data.bartlett_p}, dimension))
    if fitted.suitability.p == 0:
        reasons.append(Reason(REFERENCE_ONLY, "no_variation", {}))
    reasons.sort(key=lambda reason: -LEVELS.index(reason.level))
    return Verdict(reasons[0].level if reasons else STABLE, reasons)


def unranked_level(ranked: int, by_rule: int, for_want_of_data: int) -> str:
    """The verdict's level that a group's unranked entities call for.

    Entities that fail the spec's rules weigh less than those that lack data.
    """
    field = ranked + by_rule + for_want_of_data
    if for_want_of_data > field / 2:
        return REFERENCE_ONLY
    return CAUTION if for_want_of_data > field / 5 or ranked < field / 2 else STABLE


def doubtful_leaders(code: str, ranks: Integers, is_doubtful: Flags) -> Iterator[Reason]:
    """A reason for caution, if one of the first three or over a quarter of the top is in doubt."""
    in_top = is_doubtful[ranks <= top_size(len(ranks))]
    if is_doubtful[ranks <= 3].any() or in_top.mean() > NOTABLE_SHARE:
        yield Reason(CAUTION, code, {"count": int(in_top.sum()), "leaders": len(in_top)})


def bought_first_place(
    published: Model, capped: Model, values: Floats, ranks: Integers, capped_ranks: Integers
) -> tuple[int, int] | None:
    """The row of a winner that falls far once values are capped, and the column that made it win; or None."""
    winners = np.flatnonzero(ranks == 1)
    row = int(winners[capped_ranks[winners].argmax()])
    excess = (published.scaler.apply(values[row]) - capped.scaler.apply(values[row])) * published.coefficients
    return (row, int(excess.argmax())) if capped_ranks[row] > _CAPPED_WORST and excess.max() > 0 else None


def _tie_reasons(ranks: Integers) -> Iterator[Reason]:
    """A reason against the ranking, if a tie makes the top over one and a half times its size."""
    top = top_size(len(ranks))
    if (in_top := int((ranks <= top).sum())) > 1.5 * top:
        place = int(ranks[ranks <= top].max())
        level = REFERENCE_ONLY if place == 1 and in_top > len(ranks) / 2 else CAUTION
        yield Reason(level, "tied_top", {"count": int((ranks == place).sum()), "place": place, "top": top})


def _variant_reasons(variants: Variants, recipe: Recipe) -> Iterator[Reason]:
    """A reason for each judged variant that displaces a notable share of the top."""
    top = top_size(variants.ranks.shape[1])
    for name, share in zip(variants.names, variants.top_displaced.tolist(), strict=True):
        is_decided = recipe.has_fixed_scales and name == recipe.other_scaling
        if name in JUDGED_VARIANTS and not is_decided and share > NOTABLE_SHARE:
            level = REFERENCE_ONLY if share >= 0.5 else CAUTION
            yield Reason(level, "variant", {"share": share, "top": top, "variant": name})


def _range_reasons(ranks: Integers, ranges: Ranges) -> Iterator[Reason]:
    """The reasons that the draws give: an unsure winner, a changing top, or wide rank ranges."""
    n, worst = len(ranks), int(ranges.rank_high[ranks == 1].min())
    if worst > min(top_size(n), _WINNERS_WORST):
        yield Reason(CAUTION, "winners_range", {"worst": worst})
    if ranges.podium_displaced >= 2 / 3:
        yield Reason(CAUTION, "refit", {"share": ranges.podium_displaced, "top": 3})
    if ranges.top_displaced > NOTABLE_SHARE:
        yield Reason(CAUTION, "refit", {"share": ranges.top_displaced, "top": top_size(n)})
    share = ranges.mean_range / n
    if share > 0.1:
        level = REFERENCE_ONLY if share > 0.2 else CAUTION
        yield Reason(level, "rank_range", {"places": ranges.mean_range, "share": share})
