"""The words of a scorecard, which is addressed to the entity, and of its mail."""

SCORECARD_TEXTS = {
    "scorecard": ("Scorecard", "评价结果通知单"),
    "place": ("{rank:,} of {n:,}", "第 {rank:,} 名，共 {n:,} 个"),
    "your_range": ("Rank {low:,} to {high:,} in nine of ten trials", "九成试算中为第 {low:,} 至 {high:,} 名"),
    "scale": ("relative to the others in your group", "反映在同组中的相对位置"),
    "points_scale": ("out of 100, and independent of the others' results", "满分 100，与其他对象无关"),
    "points_with_average": (
        "out of 100, rounded, with an average in place of a missing value",
        "满分 100，已取整；缺失项按平均水平计分",
    ),
    "baseline_scale": (
        "where 60 and 100 are the lowest and highest scores of the baseline",
        "基准期的最低分为 60，最高分为 100",
    ),
    "points_since": ("{change} since {period}", "较 {period} {change}"),
    "decided": ("{change}. Reason: {reason}", "{change}。理由：{reason}"),
    "gained": ("Up {count:,} since {period}", "较 {period} 上升 {count:,} 名"),
    "lost": ("Down {count:,} since {period}", "较 {period} 下降 {count:,} 名"),
    "level": ("No move since {period}", "较 {period} 名次不变"),
    "among_both": ("{move}, among those ranked both times", "在两期均参评的对象中，{move}"),
    "reissued_card": (
        "This period's results were published again on {day:%Y-%m-%d}, and this card replaces any earlier "
        "one. ",
        "本期结果已于 {day:%Y-%m-%d} 重新发布，本通知单取代此前的通知单。",
    ),
    "card_verdict": (
        "Verdict on the whole ranking: {verdict}. {meaning}",
        "整体排名的结论：{verdict}。{meaning}",
    ),
    "means_stable": ("It passed our checks of how firm it is.", "该排名通过了稳健性检查。"),
    "means_caution": (
        "Parts of it are not firm, so a few places may mean little.",
        "该排名有不够稳固之处，相差几名未必有实际意义。",
    ),
    "means_reference_only": (
        "It is too uncertain to decide on by itself.",
        "该排名不确定性较大，不宜单独作为决策依据。",
    ),
    "not_ranked": ("Not ranked in this period: {status}.", "本期未参与排名：{status}。"),
    "needs_rows": (
        "We have {count:,} {count:record/records} of yours, and a rank needs at least {least:,}.",
        "您有 {count:,} 条记录，参与排名至少需要 {least:,} 条。",
    ),
    "left_out": (
        "Your combination of values is unusual beside the others', above all {name}.",
        "与其他对象相比，您的数值组合异常，主要在于 {name}。",
    ),
    "lacks": ("There is no value for {names}.", "缺少以下数值：{names}。"),
    "needs_least": (
        "{name} is {value}, and must be at least {limit}.",
        "{name} 为 {value}，须不低于 {limit}。",
    ),
    "needs_most": (
        "{name} is {value}, and must be at most {limit}.",
        "{name} 为 {value}，须不高于 {limit}。",
    ),
    "your_results": ("Your results", "各指标结果"),
    "your_value": ("Your value", "您的数值"),
    "your_rows": (
        "These values come from {count:,} {count:record/records} of yours.",
        "以上数值依据您的 {count:,} 条记录。",
    ),
    "worst_to_best": ("Worst to best", "从最差到最好"),
    "best_quartile": ("Best quarter", "前四分之一"),
    "obstacle": ("Share of the shortfall", "障碍度"),
    "peers_note": (
        "The others' figures are rounded, so that they give away nobody's own. The shortfall is how far you "
        "are from the best values in all; each indicator's share of it allows for its weight.",
        "同组数据已取整，不反映任何单个对象的数值。障碍度为各指标在您与最优值的加权差距中所占的比例。",
    ),
    "small_group": (
        "Your group has fewer than {least} ranked {least:member/members}, so figures that could give away "
        "the others' values are withheld.",
        "同组参评对象不足 {least} 个，因此不提供可能泄露其他对象数值的数据。",
    ),
    "lifts": ("What lifts you", "主要优势"),
    "holds": ("What holds you back", "主要不足"),
    "nothing": ("Nothing stands out.", "没有突出的指标。"),
    "next_grade": ("To reach grade {grade}", "要达到等级 {grade}"),
    "next_rank": ("To gain a place", "要上升一名"),
    "any_one": (
        "Each of these would do, if the others' values stay as they are:",
        "其他对象不变时，满足以下任一项即可：",
    ),
    "only_this": (
        "This would do, if the others' values stay as they are:",
        "其他对象不变时，满足以下条件即可：",
    ),
    "any_one_for_points": ("Each of these would do:", "满足以下任一项即可："),
    "only_this_for_points": ("This would do:", "满足以下条件即可："),
    "earned": ("Earned", "得分 / 满分"),
    "earned_of": ("{earned:.1f} of {full:.1f}", "{earned:.1f} / {full:.1f}"),
    "about_this": (
        "Each line is an estimate of what would do, if the others' values stay as they are:",
        "其他对象不变时，估计满足以下任一项即可：",
    ),
    "change_to": ("{name}: from {now} to {needed}", "{name}：由 {now} 变为 {needed}"),
    "together": ("All of these together. {changes}", "同时满足以下各项。{changes}"),
    "no_one": (
        "We found no change that would be enough. We tried each indicator alone, as far as is known to be "
        "possible, and then several together, each at the level of the best quarter.",
        "未找到可行的办法：单项指标在已知可能的范围内改进，或多项指标达到前四分之一，均不足够。",
    ),
    "footnote": ("† {name}: {note}", "† {name}：{note}"),
    "estimated": (
        "There was no value, so an average of about {value} was used.",
        "该项缺失，按约为 {value} 的平均水平计分。",
    ),
    "estimated_only": ("There was no value, so it was estimated.", "该项缺失，已作估计。"),
    "carried": (
        "There was no value, so your {value} of {period} was used.",
        "该项缺失，沿用您 {period} 的数值 {value}。",
    ),
    "interpolated": (
        "There was no value, so {value} was used, between your earlier and later ones.",
        "该项缺失，按您前后两期插值所得的 {value} 计分。",
    ),
    "limited": ("An extreme value, which counts as about {value}.", "该值过于极端，按约 {value} 计分。"),
    "limited_only": ("An extreme value, which counts as less extreme.", "该值过于极端，已作缩尾处理。"),
    "how_to_read": ("About this card", "说明"),
    "grades_are_share": ("Grades go by rank, from the top. {rules}.", "等级按名次从高到低划分。{rules}。"),
    "grades_are_score": ("Grades go by the 60–100 score. {rules}.", "等级按百分制得分划分。{rules}。"),
    "grades_are_points": ("Grades go by points. {rules}.", "等级按考核分划分。{rules}。"),
    "takes_share": ("{grade}: {bound:.0%} of those ranked", "{grade}：占 {bound:.0%}"),
    "takes_score": ("{grade}: {bound:g} or more", "{grade}：{bound:g} 分及以上"),
    "takes_points": ("{grade}: {bound:g} or more", "{grade}：{bound:g} 分及以上"),
    "trials_vary": (
        "To see how firm a rank is, we ranked everyone again in many trials, with small random changes to "
        "{choices}.",
        "为检验名次是否稳固，我们多次试算、重新排名，每次随机变动：{choices}。",
    ),
    "varies_entities": (
        "whose values the scales and weights are worked out from",
        "用于确定尺度和权重的对象",
    ),
    "varies_weights": ("the computed weights", "算得的权重"),
    "varies_stated_weights": ("the stated weights", "给定的权重"),
    "varies_scaling": ("the way of scaling", "标准化方法"),
    "varies_values": ("values that are averages or were filled in", "均值和填补值"),
    "mail_body": (
        "Your scorecard is attached.\n\n{title}\n{name}\n",
        "附件为您的评价结果通知单。\n\n{title}\n{name}\n",
    ),
    "file": ("File", "文件"),
    "contact": ("Contact", "联系人"),
}
