"""The results site beside the Prefect UI, under /reports, behind its password.

Each page is made from the warehouse when it is asked for, at the address that it has in the folder `reports`.
"""

import base64
import hmac
from collections.abc import Sequence
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from eigenrank.messages.errors import EigenrankError
from eigenrank.spec.job import Job
from eigenrank.spec.loading import load_publishable

# In an origin of its own, a report can reach neither Prefect's API nor the password that its UI keeps.
_HEADERS = {"Content-Security-Policy": "sandbox allow-scripts allow-modals", "Cache-Control": "no-store"}


def report_app(paths: Sequence[Path], password: str | None) -> Starlette:
    """The web app that serves these specs' pages. `password` is Prefect's user:password, if any."""
    specs: dict[Path, Job] = {}

    def read_specs() -> dict[Path, str]:
        """Read the specs again, and return the error of each broken one. That keeps its last good state."""
        mistakes = {}
        for path in paths:
            try:
                specs[path] = load_publishable(path, Job)
            except EigenrankError as error:
                mistakes[path] = str(error)
        return mistakes

    def page(request: Request) -> Response:
        # The server starts sooner without this.
        from eigenrank.server import pages

        expected = b"Basic " + base64.b64encode((password or "").encode())
        if password and not hmac.compare_digest(request.headers.get("Authorization", "").encode(), expected):
            return PlainTextResponse(
                "Sign in as for Prefect.", 401, {"WWW-Authenticate": 'Basic realm="eigenrank"'}
            )
        mistakes, address, query = read_specs(), request.path_params.get("address", ""), request.query_params
        try:
            if "name" in query:
                content = pages.report_of(list(specs.values()), query["name"], query.get("period") or None)
            elif address in ("", "index.html"):
                content = pages.front_page(specs, mistakes)
            else:
                content = pages.page_at(list(specs.values()), address)
        except EigenrankError as error:
            return PlainTextResponse(str(error), 404, {"X-Content-Type-Options": "nosniff"})
        return HTMLResponse(content, headers=_HEADERS)

    read_specs()
    return Starlette(routes=[Route("/reports", page), Route("/reports/{address:path}", page)])
