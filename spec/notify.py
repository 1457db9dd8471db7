"""The part of a spec that says whom to tell, and of what."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from eigenrank.spec.entries import OneOrMore
from eigenrank.spec.schedule import Duration
from eigenrank.spec.section import Section
from eigenrank.spec.source import UrlVariable

Event = Literal["published", "failed", "alarm"]


def _web_address(written: str) -> str:
    if not written.startswith(("http://", "https://")):
        raise ValueError(
            "Give the web address of the folder reports, such as https://bi.example.com/reports."
        )
    return written.rstrip("/")


class Notify(Section):
    """The Apprise URLs in an environment variable, and the events that they are told of."""

    shorthand = "url_env"

    url_env: UrlVariable
    events: Annotated[tuple[Event, ...], OneOrMore] = ("published", "failed", "alarm")
    reports_url: Annotated[str, AfterValidator(_web_address)] | None = None
    stopped_after: Duration | None = None
    most_per_hour: int = Field(default=10, ge=1, le=3_600)
