"""Which of a group's values are uncertain, and what the draws put in their place."""

import numpy as np
import pandas as pd

from eigenrank.methods.arrays import Floats, Integers, order_by_values
from eigenrank.methods.draws import UncertainValues
from eigenrank.schemas.results import KEYS
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.matrices import to_matrix
from eigenrank.tasks.stages import Scored


def uncertain_values(scored: Scored, group: str, spec: Spec) -> UncertainValues | None:
    """The values of one group that the draws vary, or None if none is uncertain.

    A mean of several rows and a value carried from another period vary by their errors. A gap that an average
    has filled is drawn from the values of the entity's peers.
    """
    span, names = scored.groups[group], list(spec.in_period(scored.period).indicators)
    places = np.flatnonzero(scored.is_ranked)[span]
    treated = scored.standing["treated"].to_numpy()[places].any()
    if "values" not in spec.robustness.vary or not (treated or scored.standard_errors.shape[1]):
        return None
    entities = scored.ranked[span]
    source = to_matrix(scored.source_values, names)[places]
    errors = np.array(scored.standard_errors.iloc[places].reindex(columns=names).fillna(0.0), float)
    imputed = np.isnan(source)
    errors[imputed] = 0.0
    carried = entities.assign(row=range(len(entities))).merge(
        scored.carried.dropna(subset="error"), on=list(KEYS)
    )
    cells = carried["row"].to_numpy(), pd.Index(names).get_indexer(pd.Index(carried["indicator"]))
    errors[cells], imputed[cells] = carried["error"], False

    values = to_matrix(scored.values, names)[span]
    peers = pd.factorize(entities["peers"], sort=True, use_na_sentinel=False)[0]
    drawing_order: Integers = np.arange(len(values))
    twins = drawing_order
    if spec.robustness.draw_by == "values":
        bonus = scored.models[group].marks.scores - scored.models[group].marks.computed
        drawing_order, twins = _in_order_of_values(
            np.column_stack([values, errors, imputed, peers, bonus]), names
        )
    source, values, errors = source[drawing_order], values[drawing_order], errors[drawing_order]
    imputed, peers = imputed[drawing_order], peers[drawing_order]
    # Known values in order of column and peer group, so that each cell's donors are one stretch.
    row, column = np.nonzero(~np.isnan(source))
    keys = column * len(peers) + peers[row]
    order = np.argsort(keys, kind="stable")
    # In order of name, so that the order of the spec's lines changes nothing.
    by_name = np.argsort(names)
    gap_row, gap_column = np.nonzero(imputed[:, by_name])
    gap_column = by_name[gap_column]
    sought = gap_column * len(peers) + peers[gap_row]
    spans = np.column_stack([np.searchsorted(keys[order], sought, side) for side in ("left", "right")])
    drawn = spans[:, 1] > spans[:, 0]
    rows = np.flatnonzero(imputed.any(axis=1) | errors.any(axis=1))
    if not len(rows):
        return None
    return UncertainValues(
        rows=drawing_order[rows],
        twins=twins[rows],
        values=values[rows],
        errors=errors[rows],
        noisy=by_name[np.flatnonzero(errors[:, by_name].any(axis=0))],
        cells=(np.searchsorted(rows, gap_row[drawn]), gap_column[drawn]),
        donors=source[row[order], column[order]],
        spans=spans[drawn],
        orientation=scored.orientations[group],
        seed=spec.robustness.seed,
    )


def _in_order_of_values(traits: Floats, names: list[str]) -> tuple[Integers, Integers]:
    """The entities' rows, ordered by traits and not by id; and for each, the first identical row."""
    kinds = [f"{kind} of {name}" for kind in ("value", "error", "gap") for name in names]
    order = order_by_values(traits, [*kinds, "peers", "bonus"])
    is_new = np.append(True, ~np.isclose(traits[order[1:]], traits[order[:-1]], 1e-13, 0).all(axis=1))
    return order, order[is_new][np.cumsum(is_new) - 1]
