"""Lay the groups' models out as the weights, tree, components and loadings tables."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple

import numpy as np
import pandas as pd

from eigenrank.methods import pca
from eigenrank.methods.arrays import Floats, reciprocal_or_zero
from eigenrank.methods.group_fit import GroupFit
from eigenrank.methods.model import Model, Node
from eigenrank.methods.orientation import Orientation
from eigenrank.methods.skew import Treatment
from eigenrank.methods.working import by_indicator
from eigenrank.schemas.models import COMPONENTS, LOADINGS, TREATMENT_COLUMNS, TREE, WEIGHTS
from eigenrank.schemas.text import repeated
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.stages import Scored


def model_tables(scored: Scored, spec: Spec) -> dict[str, pd.DataFrame]:
    fits = {group: each.fitted for group, each in scored.models.items()}
    names = list(spec.indicators)
    components = _components(fits)
    return {
        WEIGHTS.name: _weights(fits, scored.orientations, spec),
        TREE.name: TREE.from_rows(
            row for group, fitted in fits.items() for row in _tree(group, fitted.model, names)
        ),
        COMPONENTS.name: components,
        LOADINGS.name: _loadings(fits, components, names),
    }


def _weights(fits: dict[str, GroupFit], orientations: dict[str, Orientation], spec: Spec) -> pd.DataFrame:
    def numbers(fitted: GroupFit, orientation: Orientation) -> dict[str, object]:
        untreated = astuple(Treatment())
        treatments = [
            astuple(each.treatment) if each.treatment else untreated for each in orientation.directions
        ]
        bounds = np.array(fitted.model.scaler.bounds or np.full((2, len(treatments)), np.nan))
        bounds[np.isinf(bounds)] = np.nan
        entropy = by_indicator(fitted.model, fitted.sample, "entropy", "entropy")
        return {
            "entropy": entropy,
            "divergence": 1 - entropy,
            "scaled_floor": bounds[0],
            "scaled_cap": bounds[1],
            "weight": fitted.model.weights,
            "coefficient": fitted.model.coefficients,
            "anchor": orientation.anchors,
            "centre": fitted.model.scaler.centre,
            "spread": fitted.model.scaler.spread,
            "is_constant": orientation.flat,
            "kmo": fitted.suitability.kmo_each,
            "communality": fitted.factors.communalities,
            **dict(zip(TREATMENT_COLUMNS, np.transpose(treatments), strict=True)),
        }

    indicators = spec.indicators
    groups = [numbers(fitted, orientations[group]) for group, fitted in fits.items()]
    ideals = [each.interval or (each.target, each.target) for each in indicators.values()] * len(fits)
    return WEIGHTS.frame(
        ideal_low=[low for low, _ in ideals],
        ideal_high=[high for _, high in ideals],
        group_name=repeated(list(fits), len(indicators)),
        indicator=list(indicators) * len(fits),
        indicator_label=[each.label or name for name, each in indicators.items()] * len(fits),
        direction=[each.shown_direction for each in indicators.values()] * len(fits),
        **{name: np.ravel([group[name] for group in groups]) for name in groups[0]},
    )


def _tree(group: str, model: Model, names: list[str]) -> Iterator[Sequence[object]]:
    for recipe, (node, overall) in zip(model.recipe.walk(), model.root.walk(), strict=True):
        choices = recipe.method, recipe.aggregation, recipe.sign if recipe.uses_textbook else None
        numbers = np.transpose([node.weights, overall, node.lowest, node.highest]).tolist()
        for member, (weight, product, worst, best) in zip(node.members, numbers, strict=True):
            name = member.name if isinstance(member, Node) else names[member]
            yield group, node.name, name, weight, product, *choices, worst, best


def _components(fits: dict[str, GroupFit]) -> pd.DataFrame:
    eigenvalues = np.array([each.analysis.components.eigenvalues for each in fits.values()])
    shares = np.array([each.analysis.components.shares for each in fits.values()])
    listed = eigenvalues > 0
    rotated = np.full(eigenvalues.shape, np.nan)
    for own, fitted in zip(rotated, fits.values(), strict=True):
        if fitted.model.recipe.rotation != "none":
            own[fitted.analysis.retained] = fitted.factors.variances
    rotated_shares = rotated * reciprocal_or_zero(eigenvalues.sum(axis=1, keepdims=True))
    return COMPONENTS.frame(
        group_name=repeated(list(fits), listed.sum(axis=1)),
        component=np.nonzero(listed)[1] + 1,
        eigenvalue=eigenvalues[listed],
        share=shares[listed],
        cumulative=shares.cumsum(axis=1)[listed],
        retained=np.array([each.analysis.retained for each in fits.values()])[listed],
        rotated_variance=rotated[listed],
        rotated_share=rotated_shares[listed],
        rotated_cumulative=rotated_shares.cumsum(axis=1)[listed],
    )


def _loadings(fits: dict[str, GroupFit], components: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    vectors, signed = [], []
    for fitted in fits.values():
        own = fitted.analysis.components
        vectors.append(
            (own.eigenvectors * pca.signs(own, fitted.model.recipe.sign)[0]).T[own.eigenvalues > 0]
        )
        signed.append(pca.signed_vectors(own, fitted.model.recipe.sign).T[own.eigenvalues > 0])
    entries = np.concatenate(vectors)
    retained = components["retained"].to_numpy()

    def of_retained(matrices: list[Floats]) -> Floats:
        cells = np.full(entries.shape, np.nan)
        cells[retained] = np.concatenate(matrices, axis=1).T
        return cells.ravel()

    return LOADINGS.frame(
        group_name=components["group_name"].array.repeat(len(names)),
        component=components["component"].array.repeat(len(names)),
        indicator=names * len(components),
        eigenvector=entries.ravel(),
        loading=(entries * np.sqrt(components["eigenvalue"].to_numpy())[:, None]).ravel(),
        signed_entry=np.concatenate(signed).ravel(),
        rotated_loading=of_retained([each.factors.loadings for each in fits.values()]),
        score_coefficient=of_retained([each.factors.score_coefficients for each in fits.values()]),
    )
