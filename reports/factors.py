"""The HTML report of a factor analysis."""

import json

import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.messages.series_labels import SERIES_TEXTS
from eigenrank.reports.columns import ShownTable, column
from eigenrank.reports.page import numbers
from eigenrank.reports.series import render_series, shared_parts
from eigenrank.sources.times import Clock
from eigenrank.spec.series import FactorsSpec
from eigenrank.warehouse.series_reading import Results

_MOST_CHARTED = 8
_MOST_DESCRIBED = 20
_MOST_SERIES = 40
_MOST_POINTS = 5_000
_NAMED_SERIES = 6


def factors_report(results: Results, spec: FactorsSpec) -> str:
    text = Texts(spec.language, SERIES_TEXTS)
    series = results["factor_series"]
    if results["factors"].empty:
        return _no_factor_report(results, spec, text)
    series = series.assign(
        lead=series["lead"].mask(series["role"] == "unrelated"), size=series["correlation"].abs()
    )
    series = series.sort_values(["lead", "size"], ascending=False)
    factors, loadings = (
        results[each].query(f"factor <= {_MOST_CHARTED}") for each in ("factors", "factor_loadings")
    )
    clock = Clock("", spec.timezone, bool(factors["sample"].notna().all()))
    values = factors.pivot(index="time", columns="factor", values="value")
    values = values.iloc[:: len(values) // _MOST_POINTS + 1]
    # Of a series' loadings on one factor, the largest over the lags.
    strongest = results["factor_loadings"].sort_values("loading", key=abs, ascending=False, kind="stable")
    strongest = strongest.drop_duplicates(["factor", "variable"])
    by_lag = loadings.pivot(index="variable", columns=["factor", "lag"], values="loading").sort_index(axis=1)
    best = strongest.query(f"factor <= {_MOST_CHARTED}").drop_duplicates("variable")
    charted = (
        best.groupby("factor").head(_MOST_SERIES // values.shape[1]) if len(best) > _MOST_SERIES else best
    )
    by_lag = by_lag.loc[charted.sort_values("factor", kind="stable")["variable"]]
    lags = int(loadings["lag"].max())
    columns = [
        text("factor", number=factor) + (f" {text('lag')} {lag}" if lags else "")
        for factor, lag in by_lag.columns.to_numpy()
    ]
    data, context = shared_parts(results, text)
    data |= {
        "times": clock.texts(values.index.to_series()),
        "isNumber": clock.is_numeric,
        "factors": [[text("factor", number=number), numbers(each, 4)] for number, each in values.items()],
        "loadings": [by_lag.index.tolist(), columns, numbers(by_lag.round(2))],
    }
    listing = [
        *_transforms(series, text),
        *(column(text(key), series[key], ".2f") for key in ("correlation", "lead")),
        column(text("role"), map(text, series["role"])),
    ]
    shares = results["factor_shares"].query("retained").set_index("factor")["share"].sort_index()
    rule = FactorsSpec.parse(json.loads(results["run"]["spec"][0])).rule_for(len(series))
    return render_series(
        "factors",
        results,
        text,
        spec,
        [data],
        headline=text("first_factor", share=shares.max(), count=len(series)),
        meanings=[
            _meaning(number, share, strongest[strongest["factor"] == number], text)
            for number, share in enumerate(shares.head(_MOST_DESCRIBED), 1)
        ],
        series=listing,
        factor_names=[name for name, _ in data["factors"]],
        loadings_note=text("loadings_shown", shown=len(by_lag), total=len(series)),
        steps=[
            text("made_stationary", stated=int(series["is_override"].sum()), total=len(series)),
            text(
                "factors_found",
                lags=lags,
                count=len(shares),
                share=shares.sum(),
                rule=text(f"by_{rule}") if rule in ("bai_ng", "velicer", "elbow") else text("by_spec"),
            ),
            text("leads_found"),
        ],
        **context,
    )


def _no_factor_report(results: Results, spec: FactorsSpec, text: Texts) -> str:
    series = results["factor_series"]
    _, context = shared_parts(results, text)
    return render_series(
        "factors",
        results,
        text,
        spec,
        [],
        headline=text("no_factor", count=len(series)),
        series=_transforms(series, text),
        factor_names=[],
        **context,
    )


def _transforms(series: pd.DataFrame, text: Texts) -> ShownTable:
    return [
        column(text("variable"), series["variable"]),
        column(text("transform"), (text(f"transform_{name}") for name in series["transform"])),
        *(column(text(key), series[key], ".3f") for key in ("p_before", "p_after")),
    ]


def _meaning(number: int, share: float, loadings: pd.DataFrame, text: Texts) -> str:
    """A factor in words, from its `loadings` in falling order of size."""
    chief = loadings[loadings["loading"].abs() >= loadings["loading"].abs().max() / 2].head(_NAMED_SERIES)
    sentences = [text("factor_share", number=number, share=share)]
    for key, is_side in (("rises_with", chief["loading"] > 0), ("falls_with", chief["loading"] < 0)):
        rows = chief.loc[is_side, ["variable", "loading"]].to_numpy()
        if len(rows):
            sentences.append(text(key, names=", ".join(f"{name} ({abs(size):.2f})" for name, size in rows)))
    return " ".join(sentences)
