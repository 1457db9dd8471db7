"""The HTML report of a factor analysis."""

import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.messages.series_labels import SERIES_TEXTS
from eigenrank.messages.words import Language
from eigenrank.reports.page import numbers
from eigenrank.reports.series import render_series, time_text
from eigenrank.reports.tables import column

_MOST_FACTORS = 4
_MOST_SERIES = 40
_MOST_POINTS = 5_000


def factors_report(results: dict[str, pd.DataFrame], name: str, language: Language) -> str:
    text = Texts(language, SERIES_TEXTS)
    series = results["factor_series"].sort_values("lead", ascending=False)
    factors, loadings = (
        results[each].query(f"factor <= {_MOST_FACTORS}") for each in ("factors", "factor_loadings")
    )
    is_number = bool(factors["sample"].notna().all())
    values = factors.pivot(index="time", columns="factor", values="value")
    values = values.iloc[:: len(values) // _MOST_POINTS + 1]
    charted = series.loc[series["correlation"].abs().nlargest(_MOST_SERIES).index, "variable"]
    by_lag = (
        loadings.pivot(index="variable", columns=["factor", "lag"], values="loading")
        .loc[charted]
        .sort_index(axis=1)
    )
    data = {
        "times": [time_text(time, is_number) for time in values.index],
        "isNumber": is_number,
        "factors": [[text("factor", number=number), numbers(each, 4)] for number, each in values.items()],
        "series": charted.tolist(),
        "columns": [
            [text("factor", number=factor), f"{text('lag')} {lag}"] for factor, lag in by_lag.columns.tolist()
        ],
        "loadings": numbers(by_lag.round(2)),
    }
    listing = [
        *(column(text(key), series[key]) for key in ("variable", "transform")),
        *(column(text(key), series[key], ".3f") for key in ("p_before", "p_after")),
        *(column(text(key), series[key], ".2f") for key in ("correlation", "lead")),
        column(text("role"), map(text, series["role"])),
    ]
    headline = text("first_factor", share=results["factor_shares"]["share"].max(), count=len(series))
    return render_series("factors", results, text, name, data, headline=headline, series=listing)
