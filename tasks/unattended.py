"""See that a run which nobody watches never fails in silence."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from inspect import signature
from pathlib import Path

from eigenrank.messages.errors import EigenrankError
from eigenrank.spec.job import Job
from eigenrank.spec.yaml_file import read_yaml
from eigenrank.tasks.notification.notify import notify_error
from eigenrank.tasks.publication import IncompletePublicationError
from eigenrank.tasks.runtime.artifacts import bullets, create_artifacts, summary_of
from eigenrank.tasks.runtime.flow_run import in_flow_run, name_flow_run, report_progress
from eigenrank.tasks.runtime.served import CONTACT_KEYS, end_with_serve, served_contact


def unattended[**P, R](flow: Callable[P, R]) -> Callable[P, R]:
    """Decorate a flow's function, so that an error that ends it gets a summary in the UI and a notice."""

    @wraps(flow)
    def watched(*args: P.args, **kwargs: P.kwargs) -> R:
        end_with_serve()
        for name in ("prefect.flow_runs", "prefect.task_runs"):
            logging.getLogger(name).addFilter(_without_traceback)
        try:
            return flow(*args, **kwargs)
        except IncompletePublicationError:
            # Such a run has reached its end, and has already reported its failures.
            raise
        except Exception as error:
            tell_error(str(signature(flow).bind(*args, **kwargs).arguments["spec"]), error)
            raise

    return watched


def tell_error(spec: str, error: Exception) -> None:
    """Report an error that ended a run of the spec at this path, even if the spec itself is what is wrong."""
    contact = _contact_of(spec)
    problems = notify_error(contact, error)
    for problem in problems:
        report_progress(problem)
    if in_flow_run():
        name_flow_run(contact.name)
        said = str(error) if isinstance(error, EigenrankError) else f"{type(error).__name__}: {error}"
        wrong = bullets("What went wrong", "\n".join([said, *problems]).splitlines(), most=40)
        create_artifacts(contact.name, [summary_of(f"{contact.name}: failed", wrong)])


def _contact_of(spec: str) -> Job:
    """The keys of a spec that say whom to notify, read even if the rest of the spec is invalid."""
    path, readings = Path(spec), [served_contact(spec)]
    with suppress(EigenrankError):
        if isinstance(written := read_yaml(path), dict):
            readings.insert(0, {key: written[key] for key in CONTACT_KEYS if key in written})
    for keys in filter(None, readings):
        with suppress(EigenrankError):
            return Job.parse({"name": path.stem} | keys, path.parent)
    return Job(name=path.stem)


def _without_traceback(record: logging.LogRecord) -> bool:
    """A log filter that shows an error that the user can fix as its message alone."""
    if record.exc_info and isinstance(error := record.exc_info[1], EigenrankError):
        record.msg, record.args, record.exc_info, record.exc_text = str(error), (), None, None
    return True
