"""PDFs and pictures, set by Typst. Users' text reaches it only as data, and never as markup."""

import json
import time
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eigenrank.messages.errors import EigenrankError
from eigenrank.messages.labels import Texts
from eigenrank.messages.words import printable
from eigenrank.reports.blocks import Block
from eigenrank.reports.columns import ShownColumn
from eigenrank.reports.fitting import fit_of
from eigenrank.reports.scorecard_contents import Card

if TYPE_CHECKING:
    import typst

_PIXELS_PER_INCH = 200


def report_pdf(title: str, blocks: Iterable[Block], text: Texts) -> bytes:
    """The report as PDF/A."""
    words = {kind: text(kind) for kind in ("table", "figure")}
    fitted = [vars(each) | {"fit": fit_of(each.table) if each.table else None} for each in blocks]
    return _set({"kind": "report", "title": title, "blocks": fitted, "words": words}, text)


def card_pdf(card: Card, title: str, kicker: str, text: Texts) -> bytes:
    """A scorecard as PDF/A. The `kicker` is the line above its title."""
    return _set(
        {"kind": "card", "title": title, "kicker": kicker, "card": card, "places": text("worst_to_best")},
        text,
    )


def chart_picture(figure: Block, text: Texts) -> bytes:
    """A chart as a PNG picture, for Word."""
    data = {"kind": "chart", "title": "", "figure": figure}
    # Only a PDF refuses a character that no font has. A picture would show a box for it.
    _set(data, text)
    return _set(data, text, format="png", ppi=_PIXELS_PER_INCH)


def _set(data: dict[str, Any], text: Texts, **picture: Any) -> bytes:
    """Typeset the data: as a PDF, or as a picture if there are options for one."""
    import typst

    inputs = {"data": json.dumps(_plain(data | {"language": text.language}))}
    options = picture or {"pdf_standards": "a-2b", "timestamp": int(time.time())}
    try:
        content = _compiler().compile(sys_inputs=inputs, **options)
    except typst.TypstError as error:
        raise EigenrankError(
            f"The document cannot be set: {error}. Install a font that has its characters, such as "
            f"Noto Sans CJK for Chinese."
        ) from None
    assert isinstance(content, bytes)
    return content


@cache
def _compiler() -> typst.Compiler:
    """Typst's compiler, which is made once, since finding the fonts takes longer than setting a card."""
    import typst

    return typst.Compiler(Path(__file__).with_name("templates").joinpath("documents.typ").resolve())


def _plain(value: Any) -> Any:
    """A value in the types that JSON can hold, with a table's cells as they are shown."""
    match value:
        case str():
            return printable(value)
        case ShownColumn():
            return _plain({"heading": value.heading, "cells": value.texts, "numeric": bool(value.format)})
        case dict():
            return {key: _plain(each) for key, each in value.items()}
        case list() | tuple():
            return list(map(_plain, value))
    return _plain(vars(value)) if hasattr(value, "__dataclass_fields__") else value
