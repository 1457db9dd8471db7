"""Lay the groups' models out as the weights, components, loadings and contributions tables."""

import numpy as np
import pandas as pd

from eigenrank.methods import pca
from eigenrank.methods.arrays import Floats
from eigenrank.methods.model import Model
from eigenrank.schemas.results import COMPONENTS, CONTRIBUTIONS, LOADINGS, WEIGHTS
from eigenrank.schemas.spec import Spec
from eigenrank.schemas.text import repeated, tiled
from eigenrank.tasks.stages import Oriented, Scored, to_matrix


def model_tables(scored: Scored, spec: Spec) -> dict[str, pd.DataFrame]:
    oriented = scored.oriented
    models = {group: fitted.model for group, fitted in scored.fits.items()}
    names, screened = list(spec.indicators), oriented.screened
    components = _components(models)
    return {
        WEIGHTS.name: _weights(models, oriented, spec),
        COMPONENTS.name: components,
        LOADINGS.name: _loadings(models, components, names),
        CONTRIBUTIONS.name: CONTRIBUTIONS.frame(
            **cell_keys(screened.ranked, names),
            value=cells(screened.values, names),
            contribution=cells(scored.contributions, names),
        ),
    }


def cell_keys(entities: pd.DataFrame, indicators: list[str]) -> dict[str, object]:
    """The key columns of a matrix that is laid out one indicator after another."""
    return {
        "group_name": tiled(entities["group_name"], len(indicators)),
        "entity": tiled(entities["entity"], len(indicators)),
        "indicator": repeated(indicators, len(entities)),
    }


def cells(values: pd.DataFrame, indicators: list[str]) -> Floats:
    """A stage's values in that layout, handed over without a copy. pandas lends them read-only."""
    flat = to_matrix(values, indicators).ravel("F")
    flat.flags.writeable = True
    return flat


def _weights(models: dict[str, Model], oriented: Oriented, spec: Spec) -> pd.DataFrame:
    indicators = spec.indicators
    return WEIGHTS.frame(
        group_name=repeated(list(models), len(indicators)),
        indicator=list(indicators) * len(models),
        weight=np.concatenate([model.weights for model in models.values()]),
        coefficient=np.concatenate([model.coefficients for model in models.values()]),
        indicator_label=[each.label or name for name, each in indicators.items()] * len(models),
        direction=["reciprocal" if each.reciprocal else each.direction for each in indicators.values()]
        * len(models),
        anchor=np.concatenate([oriented.orientations[group].anchors for group in models]),
        centre=np.concatenate([model.scaler.centre for model in models.values()]),
        spread=np.concatenate([model.scaler.spread for model in models.values()]),
    )


def _components(models: dict[str, Model]) -> pd.DataFrame:
    eigenvalues = np.array([model.components.eigenvalues for model in models.values()])
    shares = np.array([model.components.shares for model in models.values()])
    listed = eigenvalues > 0
    return COMPONENTS.frame(
        group_name=repeated(list(models), listed.sum(axis=1)),
        component=np.nonzero(listed)[1] + 1,
        eigenvalue=eigenvalues[listed],
        share=shares[listed],
        cumulative=shares.cumsum(axis=1)[listed],
        retained=np.array([model.retained for model in models.values()])[listed],
    )


def _loadings(models: dict[str, Model], components: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    vectors = []
    for model in models.values():
        signs, _ = pca.signs(model.components, model.recipe.sign)
        vectors.append((model.components.eigenvectors * signs).T[model.components.eigenvalues > 0])
    entries = np.concatenate(vectors)
    return LOADINGS.frame(
        group_name=components["group_name"].repeat(len(names)),
        component=components["component"].repeat(len(names)),
        indicator=names * len(components),
        eigenvector=entries.ravel(),
        loading=(entries * np.sqrt(components["eigenvalue"].to_numpy())[:, None]).ravel(),
    )
