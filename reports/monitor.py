"""The HTML report of a monitor."""

import json
from typing import Any

import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.messages.series_labels import SERIES_TEXTS
from eigenrank.messages.words import Language
from eigenrank.reports.page import numbers
from eigenrank.reports.series import render_series, time_text
from eigenrank.reports.tables import column


def monitor_report(results: dict[str, pd.DataFrame], name: str, language: Language) -> str:
    text = Texts(language, SERIES_TEXTS)
    chart = results["chart"]
    alarms = results["alarms"]
    spec = json.loads(results["run"]["spec"][0])
    models = results["models"].to_dict("records")
    last = results["last"].dropna(subset="alarm")
    is_number = models[-1]["time_is_number"]

    def shown(times: Any) -> list[str]:
        return [time_text(time, is_number) for time in times]

    state = "unscored" if last.empty else "in_alarm" if last["alarm"].iloc[0] else "normal"
    base = next(each for each in reversed(models) if not each["is_retrained"])
    causes = dict(list(results["causes"].groupby("time")))
    data = {
        "times": shown(chart["time"]),
        "isNumber": is_number,
        "training": shown((base["trained_from"], base["trained_to"])),
        **{
            key: [numbers(chart[each], 4) for each in (key, f"{key}_limit")]
            for key in ("statistic", "t2", "spe")
        },
        "causes": [
            [causes[time]["variable"].tolist(), numbers(causes[time]["share"], 3)]
            for time in alarms["peak_time"]
        ],
    }
    first, final = shown((models[-1]["trained_from"], models[-1]["trained_to"]))
    return render_series(
        "monitor",
        results,
        text,
        name,
        data,
        headline=text(state, time="".join(shown(last["time"])), variables="".join(alarms["variables"][:1])),
        tone={"normal": "stable", "in_alarm": "reference_only", "unscored": "caution"}[state],
        summary=text(
            "alarm_share",
            alarms=chart["new_alarms"].sum(),
            rows=chart["new"].sum(),
            rate=spec["false_alarm_rate"],
        ),
        episodes=[
            column(text("start"), shown(alarms["start_time"])),
            column(text("end"), shown(alarms["end_time"])),
            column(text("rows"), alarms["alarm_rows"], ",d"),
            column(text("peak"), alarms["peak"], ",.1f"),
            column(text("variables"), alarms["variables"]),
            column(text("in_training"), ("✓" * each for each in alarms["in_training"])),
        ],
        steps=[
            text("model", first=first, last=final, **{str(key): value for key, value in models[-1].items()}),
            text("choices", **spec),
            text("utc"),
        ],
    )
