"""What the commands share."""

import atexit
import gc
import io
import os
import sys
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from eigenrank.messages.errors import EigenrankError, SpecError
from eigenrank.messages.words import printable

if TYPE_CHECKING:
    from eigenrank.spec.evaluation import Spec

PATH = click.Path(path_type=Path)
spec_argument = click.argument("spec", type=PATH)
direct_option = click.option("--direct", is_flag=True, help="Run the same tasks without a Prefect server.")
replace_option = click.option(
    "--replace", is_flag=True, help="Take the place of a different spec of the same name."
)


class _Commands(click.Group):
    """The group of commands. It prints the errors that a user can fix without a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        # The commands report progress and errors themselves. Prefect's log still reaches its UI.
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
        # Searching the libraries' million objects for garbage, on import and at exit, would take a second.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                # Redirected, Windows would use a code page that has no Chinese.
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except (EigenrankError, OSError) as error:
            message = str(error)
            if isinstance(error, OSError):
                if not error.filename:
                    raise
                message = f"{error.filename}: {error.strerror}. Check the path and its permissions."
            # A note says what had been done before the error.
            say("\n".join([*getattr(error, "__notes__", ()), message]), err=True)
        raise SystemExit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="eigenrank")
def main() -> None:
    """Rank suppliers, branches or regions with PCA, and defend every number."""


def say(message: str, err: bool = False) -> None:
    """Print a message, with any control characters in users' text made harmless."""
    click.echo("\n".join(map(printable, message.split("\n"))), err=err)


def load(spec: Path) -> Spec:
    """Load a ranking's spec."""
    from eigenrank.spec.evaluation import Spec
    from eigenrank.spec.loading import load_publishable

    return load_publishable(spec, Spec)


def load_any(spec: Path) -> Any:
    """Load a spec of any kind: a ranking, a monitor or a factor analysis."""
    from eigenrank.spec.job import Job
    from eigenrank.spec.loading import load_publishable

    return load_publishable(spec, Job)


def run_flow(name: str, spec: Path, direct: bool, *arguments: object) -> Any:
    """Run the flow `module.function` on a spec. The server starts while the libraries are imported."""
    from eigenrank.progress import progress
    from eigenrank.server.reaching import prefect_server
    from eigenrank.spec.loading import KINDS, load_publishable

    module, _, function = name.partition(".")
    # A wrong spec is refused before a server is started for nothing.
    try:
        load_publishable(
            spec, KINDS.get({"acknowledge": "monitor"}.get(function, function), KINDS["evaluation"])
        )
    except SpecError as error:
        if module != "verification":
            from eigenrank.tasks.unattended import tell_error

            tell_error(str(spec.absolute()), error)
        raise
    with progress(), nullcontext() if direct else prefect_server() as wait_for_server:
        flow = getattr(import_module(f"eigenrank.flows.{module}"), function)
        if wait_for_server:
            wait_for_server()
        return (flow.fn if direct else flow)(str(spec.absolute()), *arguments)
