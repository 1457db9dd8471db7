"""What the reports of a monitor and of a factor analysis share: their words, findings and lags."""

from typing import Any

import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.reports.page import numbers, render
from eigenrank.reports.tables import ShownTable, column


def time_text(time: pd.Timestamp, is_number: bool) -> str:
    return f"{time.timestamp():.12g}" if is_number else str(time)


def render_series(
    kind: str,
    results: dict[str, pd.DataFrame],
    text: Texts,
    name: str,
    data: dict[str, Any],
    **context: object,
) -> str:
    run = results["run"].iloc[0]
    findings = results["findings"]
    by_variable = results["autocorrelations"].groupby("variable")
    data["correlations"] = [
        [numbers(rows[key], 3) for key in ("acf", "pacf")] + [rows["band"].iloc[0]] for _, rows in by_variable
    ]
    words = "message" if run["language"] == text.language else "translation"
    return render(
        f"{kind}.html",
        data | {"lag": text("lag")},
        t=text,
        title=name,
        kicker=f"{text(kind)} · {run['finished_at']:%Y-%m-%d}",
        variables=list(by_variable.groups),
        lag_choice=_lag_choice(results["lag_choice"], text),
        findings=[
            {"severity": severity, "messages": rows[words].tolist(), "more": 0}
            for (severity, _), rows in findings.groupby(["severity", "code"], sort=False)
        ],
        **context,
    )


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
        column(text("chosen"), ("✓" * chosen for chosen in rows["chosen"])),
    ]
