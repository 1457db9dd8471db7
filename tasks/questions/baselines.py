"""Ask which holds when a period in a stored baseline has been corrected: the baseline, or a new fit."""

from collections.abc import Collection

import numpy as np

from eigenrank.messages.errors import counted
from eigenrank.messages.findings import Finding
from eigenrank.schemas.baselines import Baseline
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.results import KEYS
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.fingerprints import fingerprint
from eigenrank.spec.questions import Answer, OpenQuestionsError, Question
from eigenrank.tasks.preparation.entities import is_listed
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.stages import Screened


@step
def check_baseline(
    screened: Screened, spec: Spec, baseline: Baseline, kept: Collection[str] = (), keep: bool = False
) -> Screened:
    """Check that a period's values are still those in the baseline.

    A period that came after the baseline passes. One that an error kept out of it counts as changed.

    Args:
        screened: The result of `screen`.
        baseline: The baseline that is to score the period.
        kept: The `kept_baselines` of `recall`: the changes for which this has been answered already.
        keep: Whether to keep the baseline, whatever has changed.
    Returns:
        The period, with a warning if it has changed and the baseline is kept.
    Raises:
        OpenQuestionsError: It has changed, and nothing says to keep the baseline.
    """
    if not (evidence := _changes(screened, baseline, spec)):
        return screened
    changed = fingerprint([baseline.id, screened.period], screened.ranked[list(KEYS)], screened.values)
    if not keep and changed not in kept:
        text = "This period has changed since the stored baseline was fitted. Which holds?"
        answers = (
            Answer(
                "the baseline is to follow, so that every period's weights and scores may change",
                "run all periods again with --refit-baseline (refit_baseline in the UI's form)",
            ),
            Answer(
                "the baseline is to stay as it is, so that no other period changes",
                "run again with --keep-baseline (keep_baseline in the UI's form)",
            ),
        )
        raise OpenQuestionsError.of(
            screened.place, [Question("baseline", screened.period, text, evidence, answers)], spec
        )
    findings = Findings(spec)
    findings.add(Finding.BASELINE_KEPT)
    return screened.extended(Screened, findings, kept_baseline=changed)


def _changes(screened: Screened, baseline: Baseline, spec: Spec) -> str:
    """How the period differs from the baseline's rows of it, in words; or nothing, if it does not."""
    if screened.period in baseline.left_out:
        return "An error or a question kept it out of the pool then, so the baseline lacks its values."
    is_own = (baseline.rows["period"] == screened.period).to_numpy()
    if not is_own.any():
        return ""
    vetoed = [each.entity for each in spec.adjustments if each.exclude and each.holds_in(screened.period)]
    vetoed_ids = screened.entities["entity"][is_listed(screened.entities, vetoed)]
    is_own = is_own & ~baseline.rows["entity"].isin(vetoed_ids).to_numpy()
    stored = baseline.rows[is_own].replace({"entity": dict(spec.aliases)})
    then, now = (rows.set_index(list(KEYS)).index for rows in (stored, screened.ranked))
    if then.has_duplicates:
        return f'Entities in it have been merged into "{then[then.duplicated()][0][1]}".'
    if len(differing := then.symmetric_difference(now)):
        change = "is no longer" if differing[0] in then else "is now"
        changed = counted(len(differing), "entity has", "entities have")
        return f'{changed} joined or left its ranking: "{differing[0][1]}" {change} ranked.'
    names = list(screened.values.columns)
    old, new = baseline.values[names].to_numpy()[is_own][then.get_indexer(now)], screened.values.to_numpy()
    differs = ~np.isclose(old, new, 1e-9, 0)
    if spec.missing.method == "interpolate":
        # A later period changes what is interpolated, and adding one is no correction.
        is_treated = screened.standing["treated"].to_numpy()[screened.is_ranked, None]
        differs &= ~(is_treated & (screened.source_values.to_numpy()[screened.is_ranked] != new))
    if not differs.any():
        return ""
    sizes = np.abs(new - old) / (np.abs(new) + np.abs(old) + 1e-300)
    row, column = np.unravel_index((sizes * differs).argmax(), new.shape)
    return (
        f"{counted(differs.sum(), 'value differs', 'values differ')}: {names[column]} of "
        f'"{now[row][1]}" was {old[row, column]:.10g}, and is {new[row, column]:.10g}.'
    )
