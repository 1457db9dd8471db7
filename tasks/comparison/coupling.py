"""Work out each entity's coupling coordination, with its range over the draws."""

import numpy as np
import pandas as pd

from eigenrank.messages.errors import listed
from eigenrank.messages.method_findings import BEYOND_BASELINE, BEYOND_BY_METHOD, MethodFinding
from eigenrank.methods.coupling import Coupling, dimension_scores, drawn_coordination, level_of
from eigenrank.methods.draws import UncertainValues
from eigenrank.methods.model import Model
from eigenrank.schemas.analyses import COUPLING
from eigenrank.schemas.findings import Findings
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.preparation.entities import display_names
from eigenrank.tasks.stages import Scored, ScoredGroup


def couple(
    group: ScoredGroup,
    entities: pd.DataFrame,
    draws: list[Model],
    uncertain: UncertainValues | None,
    spec: Spec,
) -> pd.DataFrame:
    """One group's rows of the `coupling` table; none unless every coupled dimension counts in the period."""
    model, values, names = group.fitted.model, group.sample.values, list(spec.coupling)
    if not names or not model.dimensions.keys() >= set(names):
        return COUPLING.from_rows([])
    found = Coupling.of(dimension_scores(model, values, names), list(spec.coupling.values()))
    low = high = np.full(len(values), np.nan)
    if draws:
        drawn = drawn_coordination(draws, spec.scaling, values, uncertain, spec.coupling)
        low, high = np.quantile(drawn, [0.05, 0.95], axis=0)
    rows = COUPLING.frame(
        **entities,
        coupling=found.coupling,
        development=found.development,
        coordination=found.coordination,
        coordination_low=np.minimum(low, found.coordination),
        coordination_high=np.maximum(high, found.coordination),
        level=level_of(found.coordination),
        lagging=pd.array([*names, None], "str").take(found.lagging),
    )
    return rows.dropna(subset="coordination", ignore_index=True)


def report_uncoupled(findings: Findings, scored: Scored, group: str, rows: pd.DataFrame, spec: Spec) -> None:
    """Say which of a group's ranked entities have no row of `coupling`, and why."""
    own, entities = scored.models[group], scored.ranked[scored.groups[group]]
    model = own.fitted.model
    if absent := [name for name in spec.coupling if name not in model.dimensions]:
        findings.add(MethodFinding.NOTHING_TO_COUPLE, group, names=findings.listed(absent))
    elif len(lacking := np.flatnonzero(~entities["entity"].isin(rows["entity"]))):
        is_beyond = own.on_baseline and (model.coefficients >= 0).all()
        findings.add(
            MethodFinding.NOT_COUPLED,
            group,
            count=len(lacking),
            n=len(entities),
            names=listed(display_names(entities, lacking)),
            remedy=BEYOND_BASELINE if is_beyond else BEYOND_BY_METHOD,
        )
