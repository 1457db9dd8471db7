"""Fit text to a database whose encoding, such as LATIN1, lacks some characters."""

import codecs
import unicodedata
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from psycopg import Connection as Postgres

# No look-alike has a double quote or a comma, so they can be put into finished CSV.
_LOOK_ALIKES = {
    **dict.fromkeys("\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}", "-"),
    **dict.fromkeys("\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}“”", "'"),
    "→": "->",
    "≤": "<=",
    "≥": ">=",
    "…": "...",
    "√": "sqrt",
    "×": "x",
    "²": "^2",
    "±": "+/-",
    **{letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda") for letter in "αλχ"},
}


def _stand_ins(error: UnicodeError) -> tuple[str, int]:
    lacking = cast(UnicodeEncodeError, error)
    stand_ins = (
        _LOOK_ALIKES.get(each) or f"\\u{ord(each):04x}"
        for each in lacking.object[lacking.start : lacking.end]
    )
    return "".join(stand_ins), lacking.end


codecs.register_error("eigenrank", _stand_ins)


def codec_of(postgres: Postgres[Any]) -> str | None:
    """Python's name for the database's encoding; or None, if it can hold any text."""
    encoding = postgres.info.parameter_status("server_encoding")
    if encoding in ("UTF8", "SQL_ASCII"):
        return None
    # The driver names only the client's encoding.
    with postgres.transaction(force_rollback=True):
        postgres.execute("SELECT set_config('client_encoding', %s, true)", [encoding])
        return postgres.info.encoding


def fitted(text: str, codec: str | None) -> str:
    """The text with a look-alike, or else its code point, for each character that the codec lacks."""
    return text.encode(codec, "eigenrank").decode(codec) if codec else text
