"""The words of the results site."""

SITE_TEXTS = {
    "site": ("Results", "结果总览"),
    "latest": (
        "{period}. First: {first}. Verdict: {verdict}.",
        "{period}。第一名：{first}。结论：{verdict}。",
    ),
    "updated": ("Last published {time:%Y-%m-%d %H:%M} UTC.", "最近发布于 {time:%Y-%m-%d %H:%M} UTC。"),
    "nothing_yet": ("Nothing has been published yet.", "尚未发布任何结果。"),
    "failed_at": (
        "The last run of {what} failed, at {time:%Y-%m-%d %H:%M} UTC: {error}",
        "{what} 的最近一次运行失败（{time:%Y-%m-%d %H:%M} UTC）：{error}",
    ),
    "more_failures": (
        "{count:,} more {count:has/have} failed. eigenrank runs lists them.",
        "另有 {count:,} 项失败，可用 eigenrank runs 查看。",
    ),
    "broken_spec": (
        "{name} cannot be read, so no run can start: {error}",
        "无法读取 {name}，因此不能运行：{error}",
    ),
    "open_report": ("Report", "报告"),
    "open_scorecards": ("Scorecards", "通知单"),
    "not_written": (
        "A dash stands for a page that has not been written. eigenrank report and eigenrank scorecards "
        "write them.",
        "“–”表示该页面尚未生成，可用 eigenrank report 或 eigenrank scorecards 生成。",
    ),
}
