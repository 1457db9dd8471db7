"""The words of a scorecard, which is addressed to the entity."""

SCORECARD_TEXTS = {
    "scorecard": ("Scorecard", "评价结果通知单"),
    "place": ("{rank:,} of {n:,}", "第 {rank:,} 名，共 {n:,} 个"),
    "your_range": (
        "Rank {low:,} to {high:,} under other reasonable weights",
        "权重合理变动时为第 {low:,} 至 {high:,} 名",
    ),
    "scale": ("on a scale of 60 to 100", "百分制（60–100）"),
    "points_scale": ("out of 100, whoever else is ranked", "满分 100，与其他对象无关"),
    "points_since": ("{change} since {period}", "较 {period} {change}"),
    "decided": ("{change}. Reason: {reason}", "{change}。理由：{reason}"),
    "gained": ("Up {count:,} since {period}", "较 {period} 上升 {count:,} 名"),
    "lost": ("Down {count:,} since {period}", "较 {period} 下降 {count:,} 名"),
    "not_ranked": ("Not ranked in this period: {status}.", "本期未参与排名：{status}。"),
    "your_results": ("Your results", "各指标结果"),
    "your_value": ("Your value", "您的数值"),
    "best_quartile": ("Best quarter", "前四分之一"),
    "obstacle": ("Share of the shortfall", "障碍度"),
    "peers_note": (
        "The others' figures are rounded, so that they give away nobody's own. The last column divides up "
        "the weighted distance between your values and the best ones.",
        "同组数据已取整，不反映任何单个对象的数值。障碍度为各指标在您与最优值的加权差距中所占的比例。",
    ),
    "small_group": (
        "Fewer than {least} are ranked with you, so figures that rest on the others' values are withheld.",
        "同组参评对象不足 {least} 个，因此不提供依赖其他对象数值的数据。",
    ),
    "lifts": ("What lifts you", "主要优势"),
    "holds": ("What holds you back", "主要不足"),
    "nothing": ("Nothing stands out.", "没有突出的指标。"),
    "next_grade": ("To reach grade {grade}", "要达到等级 {grade}"),
    "next_rank": ("To gain a place", "要上升一名"),
    "any_one": (
        "Any one of these would do, if the others stand still:",
        "其他对象不变时，满足以下任一项即可：",
    ),
    "only_one": ("This would do, if the others stand still:", "其他对象不变时，满足以下条件即可："),
    "change_to": ("{name}: from {now} to {needed}", "{name}：由 {now} 变为 {needed}"),
    "together": ("Reach the best quarter in all of these: {names}", "以下各项均进入前四分之一：{names}"),
    "no_one": (
        "It would take more than the best quarter's values, in several indicators.",
        "需要在多项指标上超过前四分之一的水平。",
    ),
    "estimated": ("† You gave no value, so {value} was used.", "† 该项缺失，按 {value} 计分。"),
    "estimated_only": ("† You gave no value, so it was estimated.", "† 该项缺失，已作估计。"),
    "limited": ("† An extreme value, which counts as about {value}.", "† 该值过于极端，按约 {value} 计分。"),
    "limited_only": ("† An extreme value, which counts as less.", "† 该值过于极端，已作缩尾处理。"),
}
