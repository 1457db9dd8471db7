"""The reasons for a verdict, in words."""

from eigenrank.messages.words import Words

REASONS = {
    "no_variation": Words("No indicator tells the entities apart.", "没有任何指标能区分各对象。"),
    "small_sample": Words(
        "{n} entities are under three for each of {p} indicators.", "{n} 个对象不足指标数（{p}）的三倍。"
    ),
    "bartlett": Words(
        "The indicators may be unrelated (Bartlett's p = {p_value:.2f}).",
        "各指标可能互不相关（Bartlett 检验 p = {p_value:.2f}）。",
    ),
    "reversed": Words("The direction of {names} may be reversed.", "{names} 的方向可能设反了。"),
    "sign_flip": Words(
        "A component's sign flips in {share:.0%} of the refits.",
        "{share:.0%} 的重新拟合中主成分符号发生翻转。",
    ),
    "count_flip": Words(
        "The number of components changes in {share:.0%} of the refits.",
        "{share:.0%} 的重新拟合中主成分个数发生变化。",
    ),
    "firm": Words(
        "{firm:,} of the top {top:,} are firm: their rank ranges stay within it.",
        "前 {top:,} 名中有 {firm:,} 个是稳固的，其名次区间不超出该范围。",
    ),
    "suspect_typo": Words(
        "Entities with a value that looks like a typing error: {count}.", "{count} 个对象的数值疑似录入错误。"
    ),
    "uneven_total": Words(
        "Entities whose totals are of more or fewer rows than most: {count}.",
        "{count} 个对象的合计所含行数与多数对象不同。",
    ),
    "partial_period": Words("The source has only a part of this period.", "数据源只包含本期的一部分。"),
    "unranked": Words(
        "Not ranked: {count:,} of {field:,} ({why}).",
        "{field:,} 个对象中有 {count:,} 个未参与排名（{why}）。",
    ),
    "tied_top": Words(
        "{count:,} entities share place {place:,}, so the top {top:,} cannot be told from the others.",
        "{count:,} 个对象并列第 {place:,} 名，无法区分前 {top:,} 名。",
    ),
    "tied_grade": Words(
        "Ties leave grade {grade} with {size:,}, where its share is {meant:,}.",
        "因名次并列，等级 {grade} 有 {size:,} 个对象，而按比例应为 {meant:,} 个。",
    ),
    "thin_leaders": Words(
        "Leaders that rest on very few source rows: {count:,} of {leaders:,}. min_rows leaves them unranked.",
        "前列 {leaders:,} 个对象中有 {count:,} 个仅凭极少的源数据行。设置 min_rows 可使其不参与排名。",
    ),
    "one_value": Words(
        "{winner} is first only through its {cause}; with cap: {cap} it is {place}.",
        "{winner} 仅凭 {cause} 位居第一；设置 cap: {cap} 后为{place}。",
    ),
    "winners_range": Words(
        "First place is not firm: its own range is 1–{worst:,}.", "第一名并不稳固：其名次区间为 1–{worst:,}。"
    ),
    "variant": Words(
        "{share:.0%} of the top {top} changes under the variant: {variant}.",
        "在 {variant} 方案下，前 {top} 名中有 {share:.0%} 发生变化。",
    ),
    "refit": Words(
        "{share:.0%} of the top {top} changes in the median draw.",
        "随机抽取时，前 {top} 名中有 {share:.0%} 发生变化（中位数）。",
    ),
    "rank_range": Words(
        "The mean rank range is {places:.1f} places, {share:.0%} of the field.",
        "名次区间平均宽 {places:.1f} 位，占对象总数的 {share:.0%}。",
    ),
    "held": Words(
        "The top holds under the other scaling, without outliers, and over {refits:,} draws.",
        "更换标准化方法、剔除异常值以及 {refits:,} 次随机抽取后，前列名次基本不变。",
    ),
    "held_on_fixed_scales": Words(
        "The spec fixes every scale, and the top holds over {refits:,} draws.",
        "各指标的尺度均由配置给定；{refits:,} 次随机抽取后，前列名次基本不变。",
    ),
    "fixed_scales_without_refits": Words(
        "The spec fixes every scale. Draws are off.", "各指标的尺度均由配置给定。未做随机抽取。"
    ),
    "other_methods": Words(
        "The verdict does not cover the choice of method: "
        "under {variant}, {share:.0%} of the top {top} changes.",
        "本结论不涉及方法的选择：改用 {variant} 时，前 {top} 名中有 {share:.0%} 发生变化。",
    ),
    "held_without_refits": Words(
        "The top holds under the other scaling and without outliers. Draws are off.",
        "更换标准化方法、剔除异常值后，前列名次基本不变。未做随机抽取。",
    ),
}

# Why entities have no rank, by their status.
UNRANKED_FOR = {
    "incomplete": Words("{count:,} for missing values", "{count:,} 个数据缺失"),
    "gated": Words("{count:,} for a gate", "{count:,} 个未达门槛"),
    "excluded": Words("{count:,} excluded", "{count:,} 个被排除"),
    "low_volume": Words("{count:,} for too few rows", "{count:,} 个源数据行数不足"),
}
