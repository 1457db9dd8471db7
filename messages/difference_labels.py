"""The words of `eigenrank diff`."""

DIFFERENCE_TEXTS = {
    "sides": ("{first} against {second}", "{first} 与 {second} 的对比"),
    "sides_in": ("{first} against {second}, {period}", "{first} 与 {second} 的对比（{period}）"),
    "unpublished": ("A comparison: nothing has been published", "仅为对比，未发布任何结果"),
    "this": ("this spec", "本配置"),
    "other": ("the other", "另一配置"),
    "key": ("Key", "配置项"),
    "verdict_under": ("Verdict under {name}: {verdict}.", "{name} 的稳健性结论：{verdict}。"),
    "choices": ("Choices that differ: {count:,}", "不同的配置项：{count:,} 个"),
    "regraded": ("Grades that change: {count:,} of {n:,}", "等级变动：{n:,} 个对象中有 {count:,} 个"),
    "moves": ("Ranks that change: {count:,} of {n:,}", "名次变动：{n:,} 个对象中有 {count:,} 个"),
    "under_this": ("{what}", "{what}"),
    "under_other": ("{what} under the other", "另一配置下的{what}"),
    "absent": ("absent", "无此对象"),
    "more": ("And {count:,} more.", "另有 {count:,} 个。"),
}
