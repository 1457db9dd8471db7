"""The reasons for a verdict, in words."""

from eigenrank.messages.words import Words

REASONS = {
    "no_variation": Words("No indicator tells the entities apart.", "没有任何指标能区分各对象。"),
    "small_sample": Words(
        "{n} {n:entity/entities} for {p} {p:indicator/indicators}: reliable weights need at least three "
        "entities to each.",
        "对象数（{n}）不足指标数（{p}）的三倍，权重不可靠。",
    ),
    "bartlett": Words(
        "The indicators may be unrelated, which leaves PCA little to go on (Bartlett's p = {p_value:.2f}).",
        "各指标可能互不相关，主成分分析缺乏依据（Bartlett 检验 p = {p_value:.2f}）。",
    ),
    "reversed": Words(
        "Entities that do well otherwise tend to do badly on {names}, and this has not been confirmed as a "
        "trade-off.",
        "其他指标表现好的对象在 {names} 上往往较差，且尚未确认这属于此消彼长。",
    ),
    "sign_flip": Words(
        "The weights are unsteady: a component's sign flips in {share:.0%} of the draws.",
        "权重不稳定：{share:.0%} 的随机试算中主成分符号发生翻转。",
    ),
    "count_flip": Words(
        "The weights are unsteady: the number of components changes in {share:.0%} of the draws.",
        "权重不稳定：{share:.0%} 的随机试算中主成分个数发生变化。",
    ),
    "firm": Words(
        "{firm:,} of the top {top:,} {firm:is/are} firm, with a rank range that stays within the top "
        "{top:,}.",
        "前 {top:,} 名中有 {firm:,} 个是稳固的，其名次区间不超出该范围。",
    ),
    "suspect_typo": Words(
        "{count:,} {count:entity has/entities have} a value that looks like a typing error.",
        "{count} 个对象的数值疑似录入错误。",
    ),
    "uneven_total": Words(
        "{count:,} {count:entity has/entities have} totals that add up more rows, or fewer, than most do.",
        "{count} 个对象的合计所含行数与多数对象不同。",
    ),
    "partial_period": Words("The source has only a part of this period.", "数据源只包含本期的一部分。"),
    "unranked": Words(
        "Not ranked: {count:,} of {field:,} ({why}).",
        "{field:,} 个对象中有 {count:,} 个未参与排名（{why}）。",
    ),
    "tied_top": Words(
        "{count:,} {count:entity shares/entities share} place {place:,}, so the top {top:,} cannot be told "
        "from the others.",
        "{count:,} 个对象并列第 {place:,} 名，无法区分前 {top:,} 名。",
    ),
    "tied_grade": Words(
        "Because of ties, grade {grade} has {size:,} {size:entity/entities}, where its share would give "
        "{meant:,}.",
        "因名次并列，等级 {grade} 有 {size:,} 个对象，而按比例应为 {meant:,} 个。",
    ),
    "thin_leaders": Words(
        "{count:,} of the {leaders:,} {leaders:leader/leaders} {count:is/are} ranked on very few source "
        "rows.",
        "前列 {leaders:,} 个对象中有 {count:,} 个仅凭极少的源数据行。",
    ),
    "stale_leaders": Words(
        "{count:,} of the {leaders:,} {leaders:leader/leaders} {count:is/are} ranked on a carried value "
        "that is over a year old.",
        "前列 {leaders:,} 个对象中有 {count:,} 个沿用了一年多以前的数值。",
    ),
    "one_value": Words(
        "{winner} is first only because of its extreme {cause}. With extreme values limited to {cap} "
        "standard {cap:deviation/deviations}, it would be {place}.",
        "{winner} 仅凭 {cause} 的极端值位居第一；将极端值限于 {cap} 个标准差内后为{place}。",
    ),
    "winners_range": Words(
        "First place is not firm: the winner's rank range is 1–{worst:,}.",
        "第一名并不稳固：其名次区间为 1–{worst:,}。",
    ),
    "variant": Words(
        "{share:.0%} of the top {top} changes under the variant: {variant}.",
        "在 {variant} 方案下，前 {top} 名中有 {share:.0%} 发生变化。",
    ),
    "refit": Words(
        "{share:.0%} of the top {top} changes in a typical draw, which ranks again with the choices varied "
        "at random.",
        "随机变动各项选择后重新排名，前 {top} 名中通常有 {share:.0%} 发生变化。",
    ),
    "rank_range": Words(
        "Ranks are uncertain: the average rank range spans {places:.1f} places, or {share:.0%} of the "
        "ranking.",
        "名次不够确定：名次区间平均宽 {places:.1f} 位，占对象总数的 {share:.0%}。",
    ),
    "held": Words(
        "The top holds under the other scaling, without outliers, and over {refits:,} {refits:draw/draws}.",
        "更换标准化方法、剔除异常值以及 {refits:,} 次随机试算后，前列名次基本不变。",
    ),
    "held_on_fixed_scales": Words(
        "Every scale is fixed, and the top holds over {refits:,} {refits:draw/draws}.",
        "各指标的尺度均事先给定；{refits:,} 次随机试算后，前列名次基本不变。",
    ),
    "fixed_scales_without_refits": Words(
        "Every scale is fixed. No random draws were made, so ranks have no ranges.",
        "各指标的尺度均事先给定。未做随机试算。",
    ),
    "other_methods": Words(
        "The verdict does not cover the choice of method: "
        "under {variant}, {share:.0%} of the top {top} changes.",
        "本结论不涉及方法的选择：改用 {variant} 时，前 {top} 名中有 {share:.0%} 发生变化。",
    ),
    "held_without_refits": Words(
        "The top holds under the other scaling and without outliers. No random draws were made, so ranks "
        "have no ranges.",
        "更换标准化方法、剔除异常值后，前列名次基本不变。未做随机试算。",
    ),
}

# Why entities have no rank, by their status.
UNRANKED_FOR = {
    "incomplete": Words("{count:,} for missing values", "{count:,} 个数据缺失"),
    "gated": Words("{count:,} for failing a gate", "{count:,} 个未达门槛"),
    "excluded": Words("{count:,} excluded", "{count:,} 个被排除"),
    "low_volume": Words("{count:,} for too few rows", "{count:,} 个源数据行数不足"),
}
