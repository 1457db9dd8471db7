"""A console that shows users' text as text, and progress on it."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.progress import track
from rich.text import Text

from eigenrank.messages.words import printable


def plain_console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def plain(value: object, style: str = "") -> Text:
    """Any value as text that the terminal shows as it is, never as markup."""
    return Text(printable(str(value)), style)


def with_bar[T](items: Iterable[T], count: int) -> Iterable[T]:
    """The items, with a progress bar in a terminal."""
    console = plain_console(stderr=True)
    return track(items, "Writing", count, console=console, transient=True, disable=not console.is_terminal)


@contextmanager
def progress(as_lines: bool = False) -> Iterator[None]:
    """Show the `eigenrank` logger's messages on a spinner, or as lines if output is redirected."""
    console = plain_console(stderr=True)
    logger = logging.getLogger("eigenrank")
    has_spinner = console.is_terminal and not as_lines
    with console.status("Starting") if has_spinner else nullcontext() as status:

        class Show(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                text = plain(record.getMessage())
                if status:
                    status.update(text)
                else:
                    console.print(text, soft_wrap=True)

        level, handler = logger.level, Show()
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
        try:
            yield
        finally:
            logger.removeHandler(handler)
            logger.setLevel(level)
