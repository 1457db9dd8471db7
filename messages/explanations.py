"""The words of `eigenrank explain`."""

EXPLAIN_TEXTS = {
    "is": (
        "{name} ranks {rank:,} of {n:,}, with the score {score:.4g}.",
        "{name} 在 {n:,} 个对象中排第 {rank:,}，得分 {score:.4g}。",
    ),
    "is_with_points": (
        "{name} ranks {rank:,} of {n:,}, with {points} points.",
        "{name} 在 {n:,} 个对象中排第 {rank:,}，考核分 {points}。",
    ),
    "points_gained": ("Its points went from {before} to {after}.", "其考核分由 {before} 变为 {after}。"),
    "is_not": ("{name} is not ranked: {status}.", "{name} 未参与排名：{status}。"),
    "its_range": ("Rank range: {low}–{high}. ", "名次区间：{low}–{high}。"),
    "lifts": ("What lifts it", "加分项"),
    "holds": ("What holds it back", "减分项"),
    "its_factors": (
        "Its factor scores, which add up to F = {composite:.4f}",
        "因子得分（综合得分 F = {composite:.4f}）",
    ),
    "factor_heading": ("Factor", "因子"),
    "chief_loadings": ("Loads most on", "载荷最大的指标"),
    "product": ("Product", "乘积"),
    "coupled_scores": ("Its scores: {scores}.", "各维度得分：{scores}。"),
    "coordination_range": ("Range of D: {low:.3f}–{high:.3f}.", "D 的区间：{low:.3f}–{high:.3f}。"),
    "its_obstacles": (
        "Its chief obstacles: their shares of its shortfall from the best values",
        "主要障碍因子（在与最优值的差距中所占的比例）",
    ),
    "by_dimension": ("By dimension: {shares}.", "按维度：{shares}。"),
    "above": (
        "Why {first} ({first_rank:,}) is above {second} ({second_rank:,}), by {gap:.4g}",
        "为什么 {first}（第 {first_rank:,}）高于 {second}（第 {second_rank:,}），相差 {gap:.4g}",
    ),
    "level": ("Why {first} and {second} are level", "为什么 {first} 与 {second} 并列"),
    "overlap": (
        "Their rank ranges overlap, so this order is not firm.",
        "两者的名次区间重叠，先后次序并不确定。",
    ),
    "since": (
        "Since {period}: from rank {before:,} to {rank:,}",
        "与 {period} 相比：名次由 {before:,} 变为 {rank:,}",
    ),
    "alike": (
        "Among the entities ranked in both periods, its rank changed by {change:+,}.",
        "在两期都参与排名的对象之间，其名次变动 {change:+,} 位。",
    ),
    "rows": ("Its values come from {count:,} source {count:row/rows}.", "其数值来自 {count:,} 行源数据。"),
    "own_models": (
        "Each period has its own weights and scales, so an effect shows how its standing among the others "
        "changed.",
        "各期单独建模，因此“影响”表示相对于其他对象的变化。",
    ),
    "next": (
        "To reach rank {rank:,} ({other}), any one of these would do",
        "要达到第 {rank:,} 名（{other}），满足以下任一项即可",
    ),
    "not_next": (
        "No indicator alone would reach rank {rank:,} ({other})",
        "任何单项指标都不足以达到第 {rank:,} 名（{other}）",
    ),
    "neither": ("Neither a clear strength nor a clear weakness", "既非明显优势，也非明显不足"),
    "no_clear_strength": (
        "{name} lifts its score more than any other indicator. To be called a strength, a value must also "
        "be its own, clearly beat most others, and not be where it falls furthest short of the best.",
        "{name} 对其得分的提升最大。但要称为优势，该数值还须不是填补值、明显优于多数对象，"
        "且不是其最大的障碍因子。",
    ),
    "checked": (
        "Each was checked by ranking everyone again, with the others' values as they are.",
        "每一项均已在其他对象数值不变的前提下重新排名验证。",
    ),
    "estimates": (
        "These are estimates, with the others' values as they are: outliers were not screened again.",
        "以上为其他对象数值不变时的估计值，未重新筛查异常值。",
    ),
    "now": ("Now", "当前值"),
    "needed": ("Needed", "需达到"),
    "move": ("Move", "变动"),
    "alone": (
        "Not enough alone: {names}. Each was tried up to its range, or else the best value of anyone.",
        "在其取值范围（未设定时为已有的最好水平）内，单独改进不足够：{names}。",
    ),
}
