"""One HTML file that works offline, with its styles, its data and the chart library inside."""

import base64
import gzip
import json
import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from itertools import repeat
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from eigenrank.reports.columns import ShownTable
from eigenrank.spec.fingerprints import fingerprint

# Smaller data stays readable, so that the file can be searched.
_LARGEST_PLAIN_DATA = 500_000


def render(template: str, data: object, **context: object) -> str:
    """Fill in a page that has charts. `data` is for its script, and `context` for the template."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    is_plain = len(text) <= _LARGEST_PLAIN_DATA
    # Inside a script element only "<" can begin markup, and JSON has another way to write it.
    embedded = text.replace("<", "\\u003c") if is_plain else pack(text.encode())
    return render_plain(template, data=Markup(embedded), plotly=_plotly(), **context)


def render_plain(template: str, **context: object) -> str:
    """Fill in a template. On its own, this gives a page without a script."""
    return _environment().get_template(template).render(**context)


def pack(data: bytes) -> str:
    """The data, compressed, as Base64. Packing harder would take several times as long, and save little."""
    return base64.b64encode(gzip.compress(data, 2, mtime=0)).decode()


def numbers(values: ArrayLike, digits: int = 5) -> Any:
    """Nested lists for JSON, to so many significant digits, with None for NaN."""
    exact = np.asarray(values, dtype=np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        powers = np.clip(digits - 1 - np.floor(np.log10(np.abs(exact))), -200, 200)
    scale = 10.0 ** np.abs(powers)
    rounded = np.where(powers >= 0, np.round(exact * scale) / scale, np.round(exact / scale) * scale)
    return np.where(np.isfinite(rounded), rounded, np.array(None)).tolist()


@cache
def _environment() -> jinja2.Environment:
    loader = jinja2.PackageLoader("eigenrank.reports")
    environment = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals["rows_of"] = _rows_of
    return environment


def _rows_of(listing: ShownTable) -> Iterator[tuple[tuple[str, bool], ...]]:
    """A table row by row, with each cell's text and whether it is a number."""
    return zip(*(zip(each.texts, repeat(bool(each.format))) for each in listing), strict=False)


@cache
def _plotly() -> Markup:
    """plotly.js, as its Python package ships it. Importing that package would take longer than the report."""
    found = find_spec("plotly")
    script = Path(found.origin if found and found.origin else "").with_name("package_data") / "plotly.min.js"
    return Markup(pack(script.read_bytes()))


def file_name(text: str) -> str:
    """A name for a file or folder. Different texts give different names, and none leaves its folder."""
    plain = re.sub(r"[^\w-]+", "_", text)[:60]
    return plain if plain == text else f"{plain}-{fingerprint(text)[:6]}"
