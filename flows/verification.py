"""Recompute published runs from what was stored with them."""

from prefect import flow

from eigenrank.flows.evaluation import rank_screened
from eigenrank.messages.errors import EigenrankError, InputError
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.loading import load_publishable
from eigenrank.tasks import screen
from eigenrank.tasks.runtime.flow_run import report_progress
from eigenrank.tasks.verify import choose_runs, find_differences, load_inputs


class Reproduced(dict[str, str]):
    """The verified runs: each one's period, by run id.

    `but_for` lists, by run id, the columns that differ only because this release computes them differently.
    """

    but_for: dict[str, list[str]]


@flow(name="verify", persist_result=False)
def verify(spec: str, run_id: str | None = None) -> Reproduced:
    """Check that published numbers follow from the stored inputs. Returns each run's period, by run id.

    Args:
        spec: The absolute path of the spec file. Only its name and warehouse are used.
        run_id: A run's id, or its first characters. Leave empty for every run that the views show.
    """
    settings = load_publishable(spec, Spec)
    chosen = Reproduced(choose_runs(settings, run_id=run_id))
    chosen.but_for = {}
    problems = []
    for each, period in chosen.items():
        report_progress(f"Recomputing {period or settings.name}")
        stored = load_inputs(settings, each)
        try:
            recomputed = rank_screened(screen(stored.panel, stored.spec), stored.spec, stored.baseline)
            found, chosen.but_for[each] = find_differences(recomputed, settings, each)
        except InputError as error:
            found = [str(error)]
        if found:
            headline = f"Run {each} {period} differs from its recomputation."
            problems.append(str(EigenrankError(headline, found)))
    if problems:
        fix = "Its rows were changed, or other libraries compute otherwise: runs.versions says which made it."
        raise EigenrankError("\n".join([*problems, fix]))
    return chosen
