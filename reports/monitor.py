"""The HTML report of a monitor: its state now, its episodes, and then its model. Each unit has an article."""

import json
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.messages.series_labels import SERIES_TEXTS
from eigenrank.reports.columns import ShownTable, column
from eigenrank.reports.monitor_status import describe_lapse, describe_trust, of_unit
from eigenrank.reports.page import numbers
from eigenrank.reports.series import render_series, shared_parts
from eigenrank.schemas.monitors import STATISTICS
from eigenrank.sources.times import Clock, as_stamps
from eigenrank.spec.series import MonitorSpec
from eigenrank.warehouse.monitor_states import Lapse, UnitState
from eigenrank.warehouse.series_reading import Results

# These findings bear on whether "no alarm" can be believed, so the report opens with them.
_URGENT = ("dead_sensor", "stuck_sensor", "outdated_model")
_TONES = {"normal": "stable", "in_alarm": "reference_only", "unscored": "caution", "stopped": "note"}
_NOT_WATCHING = "reference_only"
_RECENT = 8
# The report opens on the gravest of the recent episodes, and of those in this many of the latest steps.
_RECENT_STEPS = 1_500
_MOST_LOADED, _MOST_COMPONENTS, _MOST_BARS = 30, 5, 20


def monitor_report(
    units: dict[str, Results], spec: MonitorSpec, states: list[UnitState], lapses: list[Lapse]
) -> str:
    """The monitor's page. It leads with the `lapses`, and says so if opened after its data was due."""
    text = Texts(spec.language, SERIES_TEXTS)
    lapsed = _lapse_texts(units, lapses, text)
    by_unit = {each.unit: each for each in states}
    data, articles = zip(
        *(_article(unit, results, by_unit.get(unit), text) for unit, results in units.items()), strict=True
    )
    for each in articles:
        if lapsed.keys() & {each["unit"], ""}:
            each |= {"headline": lapsed.get(each["unit"]) or lapsed[""], "tone": _NOT_WATCHING}
        elif state := by_unit.get(each["unit"]):
            stopped = Lapse("", "stopped", state.last_time)
            each["overdue"] = state.overdue_at(spec), describe_lapse(stopped, _clock(units[state.unit]), text)
    overview = [
        column(spec.per or text("unit"), units),
        column(text("state"), (each["headline"] for each in articles)),
        column(text("episodes"), (each["total"] for each in articles), ",d"),
    ]
    newest = max(units.values(), key=lambda results: results["run"]["finished_at"][0])
    has_units = set(units) != {""}
    return render_series(
        "monitor",
        newest,
        text,
        spec,
        data,
        articles=articles,
        overview=overview if len(units) > 1 else None,
        lapses=list(lapsed.values()) if has_units else [],
    )


def monitor_states(
    units: dict[str, Results], spec: MonitorSpec, lapses: list[Lapse]
) -> list[tuple[str, str]]:
    """For each unit, the colour of its state and a sentence about it. Those not being watched come first."""
    text = Texts(spec.language, SERIES_TEXTS)
    lapsed = _lapse_texts(units, lapses, text)
    return [(_NOT_WATCHING, each) for each in lapsed.values()] + [
        (_TONES[_state(results["last"])], of_unit(unit, _headline(results, text)))
        for unit, results in units.items()
        if not lapsed.keys() & {unit, ""}
    ]


def _lapse_texts(units: dict[str, Results], lapses: list[Lapse], text: Texts) -> dict[str, str]:
    clock = _clock(next(iter(units.values())))
    return {each.unit: describe_lapse(each, clock, text) for each in lapses}


def _clock(results: Results) -> Clock:
    models = results["models"]
    base = json.loads(models["details"][~models["is_retrained"]].iloc[-1])
    zone = json.loads(results["run"]["spec"][0])["timezone"]
    return Clock("", zone, bool(models["time_is_number"].iloc[-1]), base.get("has_offset", False))


def _headline(results: Results, text: Texts) -> str:
    clock, alarms, last = _clock(results), results["alarms"], results["last"]
    time = "".join(clock.texts(last["time"])) + clock.zone_note
    ongoing = alarms[alarms["end_time"].isin(last["time"])]
    blamed = (
        text("acknowledged_as", variables=variables, verdict=text(f"as_{verdict}"))
        if pd.notna(verdict)
        else variables
        for variables, verdict in ongoing[["variables", "acknowledged"]].head(_RECENT).to_numpy()
    )
    return text(_state(last), time=time, variables="; ".join(dict.fromkeys(blamed)) or text("too_recent"))


def _article(
    unit: str, results: Results, state: UnitState | None, text: Texts
) -> tuple[dict[str, Any], dict[str, Any]]:
    """What the page's script needs of one unit, and what its template needs."""
    chart, alarms, last, models = (results[key] for key in ("chart", "alarms", "last", "models"))
    model = {str(key): value for key, value in models.iloc[-1].items()}
    trained = models[~models["is_retrained"]].tail(1)
    base = json.loads(trained["details"].iloc[0])
    used = json.loads(results["run"]["spec"][0])
    clock = _clock(results)
    data, context = shared_parts(results, text)
    stretches = trained[["trained_from", "trained_to"]].to_numpy()
    stretches = as_stamps(np.array(base["stretches"])) if "stretches" in base else stretches
    data |= {
        "times": clock.texts(chart["time"]),
        "isNumber": clock.is_numeric,
        "training": [clock.texts(pd.Series(each)) for each in stretches],
        **{key: [numbers(chart[each], 4) for each in (key, f"{key}_limit")] for key in STATISTICS},
        "scores": [numbers(chart[key], 3) for key in ("pc1", "pc2")],
        "episodes": _episodes(results, clock),
        "gravest": _gravest(alarms, last, base["step"]),
        **_components(results),
    }
    first, final = clock.texts(pd.Series([model["trained_from"], model["trained_to"]]))
    total = int(alarms["total"].iloc[0]) if len(alarms) else 0
    return data, context | {
        "unit": unit,
        "overdue": None,
        "headline": _headline(results, text),
        "tone": _TONES[_state(last)],
        "summary": describe_trust(state.record if state else {}, used["false_alarm_rate"], text),
        "urgent": [
            message for each in context["findings"] if each.code in _URGENT for message in each.messages
        ],
        "total": total,
        "recent": _episode_table(alarms.head(_RECENT), clock, text),
        "episodes": _episode_table(alarms, clock, text) if len(alarms) > _RECENT else None,
        "unlisted": total - len(alarms),
        "tags": _tag_table(results["monitor_tags"], text),
        "steps": [
            text(
                "model", first=first, last=final + clock.zone_note, **model | {"model": text(model["model"])}
            ),
            text(f"rule_{used['alarm']}"),
            text(f"limits_{used['limits']}", rate=used["false_alarm_rate"], smoothing=used["smoothing"]),
            text("own_limits"),
        ],
    }


def _state(last: pd.DataFrame) -> str:
    """The key of the label for the latest row's state."""
    if not last["is_running"].all():
        return "stopped"
    if last["alarm"].isna().all():
        return "unscored"
    return "in_alarm" if last["alarm"].iloc[0] else "normal"


def _gravest(alarms: pd.DataFrame, last: pd.DataFrame, step: float) -> int:
    """The place of the largest recent episode, among those that are not acknowledged if there are any."""
    if alarms.empty:
        return 0
    since = last["time"].iloc[0] - pd.Timedelta(min(_RECENT_STEPS * step, 3e15), "us")
    recent = alarms[(alarms.index < _RECENT) | (alarms["end_time"] >= since)]
    return int(
        recent.assign(is_open=recent["acknowledged"].isna()).sort_values(["is_open", "size"]).index[-1]
    )


def _episodes(results: Results, clock: Clock) -> list[dict[str, Any]]:
    """For each episode: its start and end, its chief variables with their shares, and their traces."""
    alarms, causes = results["alarms"], results["causes"].query("share >= 0.005")
    names, shares = (causes.groupby("start_time")[key].agg(list).to_dict() for key in ("variable", "share"))
    traces: dict[Any, list[object]] = {}
    if len(traced := results.get("traces", pd.DataFrame())):
        texts = iter(clock.texts(pd.Series(as_stamps(np.concatenate(traced["times"].tolist())))))
        for start, name, times, actual, expected in traced.itertuples(index=False):
            shown = numbers(actual, 6) if actual.dtype.kind == "f" else actual.tolist()
            traces.setdefault(start, []).append(
                [name, [*islice(texts, len(times))], shown, numbers(expected, 6)]
            )
    ends = zip(*(clock.texts(alarms[key]) for key in ("start_time", "end_time")), strict=True)
    return [
        {
            "ends": own,
            "names": names.get(start, []),
            "shares": numbers(shares.get(start, []), 3),
            "traces": traces.get(start, []),
        }
        for start, own in zip(alarms["start_time"], ends, strict=True)
    ]


def _episode_table(alarms: pd.DataFrame, clock: Clock, text: Texts) -> ShownTable:
    said = [
        ": ".join(filter(None, (verdict and text(f"as_{verdict}"), reason)))
        for verdict, reason in alarms[["acknowledged", "reason"]].astype("str").fillna("").to_numpy()
    ]
    return [
        column(text("start") + clock.zone_note, clock.texts(alarms["start_time"])),
        column(text("end"), clock.texts(alarms["end_time"])),
        column(text("rows"), alarms["alarm_rows"], ",d"),
        column(text("peak"), alarms["peak"], ",.1f"),
        column(text("kind"), map(text, alarms["alarm_kind"])),
        column(text("variables"), alarms["variables"]),
        *([column(text("acknowledged"), said)] if any(said) else []),
    ]


def _components(results: Results) -> dict[str, Any]:
    """The explained variance, and the latest row's loadings of the variables that load most."""
    shown = results["monitor_components"].head(_MOST_BARS)
    own = results["monitor_loadings"].query(f"lag == 0 and component <= {_MOST_COMPONENTS}")
    loadings = own.pivot(index="variable", columns="component", values="loading")
    loadings = loadings.loc[loadings.abs().max(axis=1).nlargest(_MOST_LOADED).index]
    return {
        "variance": [numbers(shown["share"], 3), shown["retained"].tolist()],
        "loadings": [
            loadings.index.tolist(),
            [f"PC{number}" for number in loadings],
            numbers(loadings.round(2)),
        ],
    }


def _tag_table(tags: pd.DataFrame, text: Texts) -> ShownTable:
    tags = tags.assign(times=tags["detectable_step"] / tags["deviation"]).sort_values(
        "times", ascending=False
    )
    return [
        column(text("sensor"), tags["variable"]),
        column(text("role"), (text(f"role_{role}") for role in tags["role"])),
        *(column(text(key), tags[key], ".4g") for key in ("mean", "deviation")),
        column(text("detectable_step"), tags["detectable_step"], ".3g"),
        column(text("in_deviations"), tags["times"], ",.1f"),
    ]
