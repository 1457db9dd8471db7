"""Reports beside the Prefect UI, under /reports, behind its password. Each is made when it is asked for."""

import base64
import hmac
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from eigenrank.messages.errors import EigenrankError, SpecError

# In an origin of its own, a report can reach neither Prefect's API nor the password that its UI keeps.
_HEADERS = {"Content-Security-Policy": "sandbox allow-scripts allow-modals", "Cache-Control": "no-store"}


def report_app(specs: Sequence[Path], password: str | None) -> Starlette:
    """`password` is Prefect's user:password, if it has one."""

    def report(request: Request) -> Response:
        expected = b"Basic " + base64.b64encode((password or "").encode())
        if password and not hmac.compare_digest(request.headers.get("Authorization", "").encode(), expected):
            return PlainTextResponse(
                "Sign in as for Prefect.", 401, {"WWW-Authenticate": 'Basic realm="eigenrank"'}
            )
        try:
            page = _page(
                specs, request.query_params.get("name", ""), request.query_params.get("period") or None
            )
        except EigenrankError as error:
            return PlainTextResponse(str(error), 404, {"X-Content-Type-Options": "nosniff"})
        return HTMLResponse(page, headers=_HEADERS)

    return Starlette(routes=[Route("/reports", report)])


def _page(specs: Sequence[Path], name: str, period: str | None) -> bytes:
    # The server starts sooner without these.
    from eigenrank.reports.writing import period_page
    from eigenrank.spec.evaluation import Spec
    from eigenrank.spec.job import Job
    from eigenrank.spec.loading import load_publishable
    from eigenrank.tasks.series.report import series_page

    for path in specs:
        with suppress(SpecError):
            spec: Any = load_publishable(path, Job)
            if spec.name == name:
                return period_page(spec, period) if isinstance(spec, Spec) else series_page(spec)
    raise EigenrankError(f'No valid spec named "{name}" is being served.')
