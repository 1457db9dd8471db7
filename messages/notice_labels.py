"""The words of notifications. Each kind of notice has its headline under a key of the same name."""

NOTICE_TEXTS = {
    "published": ("{what} published", "已发布{what}"),
    "corrected": ("{what} published again", "已重新发布{what}"),
    "the_ranking": ("ranking", "排名"),
    "the_factors": ("factors", "因子"),
    "standing": ("Verdict: {verdict}. Leaders: {leaders}.", "结论：{verdict}。领先者：{leaders}。"),
    "more_groups": ("The report has {count:,} more {count:group/groups}.", "另有 {count:,} 个分组，见报告。"),
    "since_period": ("since the period before", "与上期相比"),
    "since_publication": ("since it was last published", "与上次发布相比"),
    "moves": ("Ranks that moved {since}: {changes}.", "{since}，名次变动：{changes}。"),
    "no_moves": ("No rank has moved {since}.", "{since}，名次没有变动。"),
    "grade_changes": ("Grades that changed {since}: {changes}.", "{since}，等级变动：{changes}。"),
    "no_rank": ("unranked", "未排名"),
    "no_grade": ("none", "无"),
    "and_more": ("{some} and {count:,} more", "{some}，另有 {count:,} 项"),
    "also_published": ("Also published: {periods}.", "同时发布：{periods}。"),
    "factors_found": (
        "{factors:,} {factors:factor was/factors were} found in {series:,} series. The first holds "
        "{share:.0%} of the variance.",
        "从 {series:,} 个序列中得到 {factors:,} 个因子，第一个因子解释 {share:.0%} 的方差。",
    ),
    "report_at": ("Report: {link}", "报告：{link}"),
    "failed": ("a run failed", "运行失败"),
    "question": ("a question needs an answer", "有问题需要回答"),
    "not_published": ("Not published: {periods}.", "未发布：{periods}。"),
    "cut_short": ("The run's log has the rest.", "其余内容见运行日志。"),
    "unexpected": (
        "It met an unexpected {error}. Its log has the details.",
        "发生意外错误 {error}，详情见运行日志。",
    ),
    "recovered": ("runs succeed again", "运行已恢复正常"),
    "alarm": ("alarm in {variables}", "报警：{variables}"),
    "past_alarm": ("alarm in {variables}, now over", "报警：{variables}（已结束）"),
    "episode": (
        "{first} to {last}: {variables} ({kind}), up to {peak:.1f} times the limit. Rows in alarm: {rows:,}.",
        "{first} 至 {last}：{variables}（{kind}），最高为控制限的 {peak:.1f} 倍，共 {rows:,} 行报警。",
    ),
    "more_episodes": (
        "The report has {count:,} more {count:episode/episodes}.",
        "另有 {count:,} 次报警，见报告。",
    ),
    "all_clear": ("all clear", "报警解除"),
    "calm_since": (
        "The last alarm was at {alarm}. The readings since, up to {last}, are normal.",
        "最后一次报警在 {alarm}，此后至 {last} 的读数均正常。",
    ),
    "stopped": ("data has stopped", "数据已中断"),
    "silent_since": (
        "No new row has come since {arrival:%Y-%m-%d %H:%M} UTC, so nothing is being watched. "
        "The last row is that of {last}.",
        "自 {arrival:%Y-%m-%d %H:%M} UTC 起没有新数据，监控已中断。最后一行的时间为 {last}。",
    ),
    "blind_since": (
        "The rows from {first} to {last} lack the readings to be scored, so nothing is being watched.",
        "{first} 至 {last} 的数据缺少读数，无法计分，监控已中断。",
    ),
    "resumed": ("data is coming again", "数据已恢复"),
    "last_row": ("The last row is that of {last}.", "最后一行的时间为 {last}。"),
    "held_since": (
        "{headline} (held since {time:%Y-%m-%d %H:%M} UTC)",
        "{headline}（{time:%Y-%m-%d %H:%M} UTC 起未能送达）",
    ),
    "more_notices": (
        "There {count:is/are} {count:,} more {count:notice/notices}.",
        "另有 {count:,} 条通知。",
    ),
    "last_this_hour": (
        "The limit of {count:,} {count:message/messages} an hour is reached. Further news will wait, and "
        "come in one message.",
        "每小时最多发送 {count:,} 条消息，此为最后一条，后续消息将合并发送。",
    ),
    "trial": ("a test message", "测试消息"),
    "trial_body": ("Notifications will arrive like this one.", "今后的通知将以同样方式送达。"),
}
