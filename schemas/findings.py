"""Every kind of finding and every reason for a verdict, with its words."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

import pandas as pd

from eigenrank.schemas.results import FINDINGS


@dataclass(frozen=True)
class Wording:
    code: str
    severity: str
    message: str


def _warning(code: str, message: str) -> Wording:
    return Wording(code, "warning", message)


def _note(code: str, message: str) -> Wording:
    return Wording(code, "note", message)


class Finding(Enum):
    """In the order in which they deserve attention."""

    SUSPECT_TYPO = _warning(
        "suspect_typo",
        "{entity}: {indicator} is {value:.10g}, far from the others; {corrected:.10g} would be ordinary. "
        "Correct it, or list it under accept if it is real.",
    )
    FAILED_EXPECTATION = _warning("failed_expectation", "{outcome} Check the data, or change the rule.")
    UNKNOWN_ENTITY = _warning(
        "unknown_entity",
        '"{entity}" is listed under {key} but is nowhere in the source.{hint} Correct or remove the entry.',
    )
    PUNISHED = _warning(
        "negative_weight",
        "{indicator} has the coefficient {coefficient:.3g}, so doing better on it lowers the score. "
        "Use pca.sign: auto, unless you must reproduce a textbook result.",
    )
    NEGLECTED = _warning(
        "negligible_weight",
        "{indicator} has {weight:.1%} of the weight, under half an equal share, so it hardly counts. "
        "If it is a must, give it a gate.",
    )
    SMALL_SAMPLE = _warning(
        "small_sample",
        "{n} entities are too few for PCA of {p} indicators, which needs at least {least}. "
        "Drop overlapping indicators or rank more entities together.",
    )
    TOO_FEW = _warning(
        "too_few", "Only {n} of this group can be ranked, and a ranking needs 3. Merge it with another group."
    )
    INCOMPLETE = _warning(
        "incomplete",
        "{entity} is not ranked: it has no value for {lacking}. Supply it, "
        "or choose a treatment under missing.",
    )
    GATED = _warning(
        "gated", "{entity} is not ranked: {indicator} is {value:.10g}, and the gate needs {bound}."
    )
    EXCLUDED_OUTLIER = _warning(
        "excluded", "{entity} is not ranked: it is an outlier. To rank it, list it under accept."
    )
    MAHALANOBIS_OUTLIER = _warning(
        "mahalanobis_outlier",
        "{entity} has an unusual combination of values (distance {distance:.1f}, limit {cutoff:.1f}), "
        "mainly in {causes}. Check them; the without_outliers variant shows their effect.",
    )
    BOXPLOT_OUTLIER = _warning(
        "boxplot_outlier",
        "{entity}: {indicator} is {value:.10g}, while the middle half lies from {q1:.4g} to {q3:.4g}. "
        "Check it; outliers: winsorize limits its effect.",
    )
    DOMINANT_INDICATOR = _warning(
        "dominant_indicator",
        "{indicator} makes {share:.0%} of the differences in score. "
        "If that is not intended, use scaling: zscore and pca.sign: absolute, or look for outliers in it.",
    )
    WEAK_CORRELATION = _warning(
        "weak_correlation",
        "{share:.0%} of the pairs of indicators correlate below 0.2, so PCA has little in common to find. "
        "Read the weights as close to arbitrary, and check them against your own priorities.",
    )
    CONSTANT_INDICATOR = _warning(
        "constant_indicator",
        "Every ranked entity does equally well on {indicator}, so it has weight 0. Check the data, "
        "or drop it.",
    )
    SIGN_TOSS_UP = _warning(
        "sign_toss_up",
        "The {rule} rule cannot sign component {component}, so its entries count by their size. "
        "Use pca.sign: auto to treat every component alike.",
    )
    MANY_TIES = _warning(
        "tied_ranks",
        "{count:,} of {n:,} entities share their rank with another. "
        "Add a finer indicator to tell them apart.",
    )
    TEXTBOOK_PUNISHES = _note(
        "negative_weight",
        "The textbook formula gives {indicator} the coefficient {coefficient:.3g}, so doing better would "
        "lower the score. Absolute loadings were used; the textbook variant keeps that ranking.",
    )
    TEXTBOOK_NEGLECTS = _note(
        "negligible_weight",
        "The textbook formula gives {indicator} {weight:.1%} of the weight, under half an equal share. "
        "Absolute loadings were used; the textbook variant keeps that ranking.",
    )
    TEXTBOOK_TOSS_UP = _note(
        "sign_toss_up",
        "The textbook rule cannot sign component {component}, so absolute loadings were used. "
        "Nothing needs doing.",
    )
    IMPUTED = _note(
        "imputed",
        "{entity}: {indicator} was missing and is scored as {value:.10g}, {origin}. Supply it if you can.",
    )
    WINSORIZED = _note(
        "winsorized",
        "{entity}: {indicator} is {value:.10g} and is scored as {fence:.10g}, the boxplot fence. "
        "Use outliers: flag to score it in full.",
    )
    EXCLUDED = _note("excluded", "{entity} is not ranked, as the spec says: {reason}")
    ACCEPTED = _note("accepted", "{entity}: the unusual {indicator} is accepted as real: {reason}")
    REDUNDANT_INDICATORS = _note(
        "redundant_indicators",
        "{names} carry much the same information, which therefore counts more than once. "
        "Keep fewer of them, unless that is intended.",
    )
    MODEST_SAMPLE = _note(
        "small_sample",
        "{n} entities for {p} indicators is under five to one, so weights may shift between periods. "
        "Quote the rank ranges with the ranks.",
    )
    CLOSE_EIGENVALUES = _note(
        "close_eigenvalues",
        "Components {component} and {following} have nearly equal eigenvalues, "
        "so their loadings are unstable. "
        "Do not interpret them one by one.",
    )
    MAHALANOBIS_UNJUDGED = _note(
        "mahalanobis_not_judged",
        "Unusual combinations of values cannot be judged with {n} complete entities for {p} indicators; "
        "that takes {least}. Look through the values yourself.",
    )
    SOME_TIES = _note(
        "tied_ranks", "{count:,} entities share their rank with another. Their order in a list means nothing."
    )


class Findings:
    """Collects the findings of one step."""

    def __init__(self) -> None:
        self._rows: list[tuple[str, ...]] = []

    def add(
        self, finding: Finding, group: str = "", entity: str = "", indicator: str = "", **figures: object
    ) -> None:
        wording = finding.value
        message = wording.message.format(entity=entity, indicator=indicator, **figures)
        self._rows.append((group, wording.code, wording.severity, entity, indicator, message))

    def frame(self) -> pd.DataFrame:
        return FINDINGS.from_rows(self._rows)


_REASONS = {
    "no_variation": "No indicator tells the entities apart.",
    "small_sample": "{n} entities are under three for each of {p} indicators.",
    "bartlett": "The indicators may be unrelated (Bartlett's p = {p_value:.2f}).",
    "alpha": "The indicators do not measure one thing together (Cronbach's α = {alpha:.2f}).",
    "suspect_typo": "Entities with a value that looks like a typing error: {count}.",
    "variant": "{share:.0%} of the top {top} changes in the {variant} variant.",
    "refit": "{share:.0%} of the top {top} changes in the median refit.",
    "rank_range": "The mean rank range is {places:.1f} places, {share:.0%} of the field.",
    "held": "The top holds under the other scaling, without outliers, and over {refits:,} refits.",
    "held_without_refits": "The top holds under the other scaling and without outliers. Refits are off.",
}


def reason(code: str, figures: Mapping[str, object]) -> str:
    return _REASONS[code].format(**figures)
