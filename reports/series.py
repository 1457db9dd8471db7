"""What the reports of a monitor and of a factor analysis share: their words, findings and lags."""

from typing import Any

import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.messages.series_findings import SeriesFinding
from eigenrank.reports.columns import ShownTable, column
from eigenrank.reports.findings import findings_by_kind
from eigenrank.reports.page import numbers, render
from eigenrank.spec.job import Job
from eigenrank.warehouse.series_reading import Results


def render_series(
    kind: str, results: Results, text: Texts, spec: Job, data: object, **context: object
) -> str:
    kicker = f"{text(kind)} · {results['run']['finished_at'][0]:%Y-%m-%d}"
    words = {key: text(key) for key in ("lag", "actual", "expected", "component")}
    return render(
        f"{kind}.html", {"articles": data, "words": words}, t=text, title=spec.name, kicker=kicker, **context
    )


def shared_parts(results: Results, text: Texts) -> tuple[dict[str, Any], dict[str, Any]]:
    """The findings and the evidence on lags: the data for the page's script, and for its template."""
    by_variable = results["autocorrelations"].groupby("variable")
    correlations = [
        [numbers(rows[key], 3) for key in ("acf", "pacf")] + [rows["band"].iloc[0]] for _, rows in by_variable
    ]
    words = "message" if results["run"]["language"][0] == text.language else "translation"
    findings = results["findings"].assign(message=results["findings"][words])
    codes = [each.value.code for each in SeriesFinding]
    context = {
        "variables": list(by_variable.groups),
        "lag_choice": _lag_choice(results["lag_choice"], text),
        "findings": findings_by_kind(findings, codes, len(findings)),
    }
    return {"correlations": correlations}, context


def _lag_choice(rows: pd.DataFrame, text: Texts) -> ShownTable:
    return [
        column(text("lags"), rows["lags"], "d"),
        column(text("pacf_share"), rows["pacf_share"], ".0%"),
        *(column(key.upper(), rows[key], ".2f") for key in ("aic", "bic")),
        *(
            column(text(key), rows[key], ".1%")
            for key in ("false_alarms", "missed_alarms")
            if rows[key].notna().any()
        ),
        column(text("chosen"), ("✓" if chosen else "" for chosen in rows["chosen"])),
    ]
