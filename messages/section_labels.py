"""The words of the sections that every form of the report shares. A sheet's name has at most 31 letters."""

_DATA = {
    "continued": ("{caption} (continued)", "{caption}（续）"),
    "period": ("Period", "期间"),
    "entity_count": ("Entities", "对象数"),
    "indicator_system": ("Indicator system", "评价指标体系"),
    "dimension_weight": ("Dimension's weight", "维度权重"),
    "signed_weights": (
        "Where a weight is below zero, doing better lowers the score. The weights' absolute values sum to 1.",
        "权重为负的指标，表现越好得分反而越低。各权重的绝对值之和为 1。",
    ),
    "descriptives": ("Descriptive statistics", "描述性统计"),
    "observations": ("N", "样本量"),
    "mean": ("Mean", "均值"),
    "deviation": ("Standard deviation", "标准差"),
    "minimum": ("Minimum", "最小值"),
    "median": ("Median", "中位数"),
    "maximum": ("Maximum", "最大值"),
    "described_period": (
        "The figures cover the {n:,} ranked {n:entity/entities}.",
        "统计范围为参与排名的 {n:,} 个对象。",
    ),
    "described_pool": (
        "The figures cover {n:,} {n:row/rows}, pooled over {span}.",
        "统计范围为 {span} 各期合并的 {n:,} 个样本。",
    ),
    "described_values": (
        "Values are in their own units, after any correction, filling or winsorizing of outliers. The "
        "standard deviation divides by n − 1.",
        "数值为原始单位，已计入更正、缺失值填补和异常值缩尾（如有）。标准差的分母为 n − 1。",
    ),
    "panel_scores": ("Composite score by period", "历期综合得分"),
    "dimension_scores": ("Scores by dimension", "各维度得分"),
}

# A method with a working has working_NAME, working_note_NAME, and figure_KEY for each of its figures.
_WORKING = {
    "working_entropy": ("Entropy weights", "熵权法计算结果"),
    "working_note_entropy": (
        "d = 1 − e, and w = d / Σ d. The entropy e is computed from the min-max normalized values of {n:,} "
        "{n:row/rows}.",
        "d = 1 − e，w = d / Σ d。信息熵 e 由 {n:,} 个样本的极差标准化值算得。",
    ),
    "figure_entropy": ("Entropy e", "信息熵 e"),
    "figure_divergence": ("Divergence d", "差异系数 d"),
    "working_critic": ("CRITIC weights", "CRITIC 法计算结果"),
    "working_note_critic": (
        "C = S × R, and w = C / Σ C. S is the standard deviation of the min-max values of {n:,} "
        "{n:row/rows}, and R = Σ (1 − r).",
        "C = S × R，w = C / Σ C。S 为 {n:,} 个样本极差标准化值的标准差，R = Σ (1 − r)。",
    ),
    "figure_contrast": ("Contrast S", "对比强度 S"),
    "figure_conflict": ("Conflict R", "冲突性 R"),
    "figure_information": ("Information C", "信息量 C"),
    "figure_weight": ("Weight w", "权重 w"),
    "level_by_level": (
        "Weights sum to 1 within each dimension. The figures for a dimension itself are computed from its "
        "scores.",
        "各维度内部的权重之和为 1；维度本身的各项数值由该维度的得分算得。",
    ),
    "topsis_working": ("TOPSIS", "TOPSIS 计算结果"),
    "ideals": ("Ideal solutions", "正、负理想解"),
    "ideal_best": ("Best weighted value", "正理想解"),
    "ideal_worst": ("Worst weighted value", "负理想解"),
    "ideal_distances": ("Distances from the ideal solutions, and closeness", "与理想解的距离及相对贴近度"),
    "distances_sheet": ("Distances", "理想解距离"),
    "to_best": ("D⁺", "D⁺"),
    "to_worst": ("D⁻", "D⁻"),
    "closeness": ("Closeness", "相对贴近度"),
    "extremes": ("Best and worst", "最优值与最劣值"),
    "scaled_best": ("Best scaled value", "标准化最优值"),
    "scaled_worst": ("Worst scaled value", "标准化最劣值"),
    "by_distances": ("Score by distances", "按距离复算"),
}

_FACTORS = {
    "factor_analysis": ("Factor analysis", "因子分析"),
    "factor": ("F{number}", "F{number}"),
    "adequacy_table": ("KMO and Bartlett's test", "KMO 和 Bartlett 检验"),
    "bartlett": ("Bartlett's χ²", "Bartlett 近似卡方"),
    "freedom": ("Degrees of freedom", "自由度"),
    "variance_explained": ("Total variance explained", "总方差解释"),
    "rotated_variance": ("Rotated sum of squares", "旋转后 载荷平方和"),
    "rotated_share": ("Rotated share", "旋转后 方差贡献率"),
    "rotated_cumulative": ("Rotated cumulative", "旋转后 累计贡献率"),
    "scree_plot": ("Scree plot", "碎石图"),
    "of_oriented": (
        "Each indicator was first turned so that more is better, and the loadings refer to those values.",
        "各指标已先正向化，表中为正向化后的载荷。",
    ),
    "composite": ("Composite F", "综合得分 F"),
    "composite_is": (
        "Each factor is weighted by its rotated share of the variance: F = {terms}.",
        "以各因子旋转后的方差贡献率确定权重，综合得分 F = {terms}。",
    ),
    "punished": (
        "In F, these indicators have a negative coefficient, so doing better on them lowers it: {names}.",
        "在综合得分中，以下指标的系数为负，其表现越好得分反而越低：{names}。",
    ),
    "factor_composite": ("Factor scores and their composite", "因子得分与综合得分"),
    "composite_differs": (
        "The score that is ranked is not F itself, because of the further steps listed under Method.",
        "用于排名的得分还经过“方法”一节所列的其他步骤，因此不等于 F。",
    ),
    "components_of_all": (
        "These components describe all the indicators together. Each dimension's weights come from its "
        "own members alone.",
        "以下主成分描述的是全部指标；各维度的权重只由其自身的成员算得。",
    ),
    "factor_sheet": ("Factor scores", "因子得分"),
    "factor_weights": ("Factors", "因子权重"),
    "by_factors": ("Score by factors", "按因子复算"),
}

_COUPLING = {
    "coupling": ("Coupling coordination", "耦合协调度"),
    "degree_coupling": ("Coupling C", "耦合度 C"),
    "degree_development": ("Development T", "发展指数 T"),
    "degree_coordination": ("Coordination D", "协调度 D"),
    "degree_low": ("D from", "D 区间起点"),
    "degree_high": ("D to", "D 区间终点"),
    "coupling_level": ("Level", "协调等级"),
    "coupling_levels": ("The levels of coordination", "耦合协调度等级划分"),
    "lagging": ("Lagging", "滞后维度"),
    "mostly_lagging": ("Lags most often", "多数滞后维度"),
    "coupling_mean": (
        "The mean coordination D is {mean:.3f}: {level}. C is 1 where the dimensions' scores are equal, "
        "however low, and D is high only where they are high too.",
        "耦合协调度 D 的均值为 {mean:.3f}，属于{level}。各维度得分相等时，无论高低，耦合度 C 均为 1；"
        "只有得分既均衡又较高，D 才会较高。",
    ),
    "uncoupled": (
        "{count:,} {count:entity is/entities are} left out, for a dimension's score outside 0 to 1.",
        "另有 {count:,} 个对象因维度得分超出 0 至 1 而未予计算。",
    ),
    "coupling_chart": ("Coordination D of the first {count:,}", "前 {count:,} 位的耦合协调度"),
    "coupling_chart_ranges": (
        "Coordination D and its range, for the first {count:,}",
        "前 {count:,} 位的耦合协调度及其区间",
    ),
    "coordination_by_period": ("Coordination D by period", "历期耦合协调度"),
    "lagging_by_period": ("The lagging dimension by period", "历期滞后维度"),
    "coupling_means": ("Mean coupling and coordination by period", "历期耦合度与协调度的均值"),
    "coupling_own_scales": (
        "These periods do not share one scale, so a change in D is no measure of progress.",
        "各期的计分尺度不同，D 的变化不能说明进步与否。",
    ),
    "level_1": ("extreme imbalance", "极度失调"),
    "level_2": ("severe imbalance", "严重失调"),
    "level_3": ("moderate imbalance", "中度失调"),
    "level_4": ("mild imbalance", "轻度失调"),
    "level_5": ("near imbalance", "濒临失调"),
    "level_6": ("barely coordinated", "勉强协调"),
    "level_7": ("primary coordination", "初级协调"),
    "level_8": ("intermediate coordination", "中级协调"),
    "level_9": ("good coordination", "良好协调"),
    "level_10": ("excellent coordination", "优质协调"),
}

_OBSTACLES = {
    "obstacles": ("Obstacle degrees", "障碍度"),
    "obstacle_degree": ("Degree", "障碍度"),
    "obstacle_number": ("Obstacle {number}", "第 {number} 障碍因子"),
    "obstacles_note": (
        "An indicator's obstacle degree is its share of an entity's whole shortfall from the best values: w "
        "(1 − x) / Σ w (1 − x). Here w is its weight, and x runs from 0 at the worst value fitted to 1 at "
        "the best, or at full marks where those are fixed. A dimension's degree is the sum of its "
        "indicators'.",
        "指标的障碍度是它在对象与最优水平的差距中所占的比例：w (1 − x) / Σ w (1 − x)。其中 w 为权重，"
        "x 为极差标准化值，拟合数据中的最劣值为 0、最优值为 1；设有固定上下限或计分表的指标以满分为 1。"
        "维度的障碍度为所属指标之和。",
    ),
    "no_obstacle": (
        "An indicator with a negative weight has none, since doing better on it would not raise the score.",
        "权重为负的指标，改进后不会提高得分，其障碍度记为 0。",
    ),
    "mean_obstacles_indicator": ("Mean obstacle degree of each indicator", "各指标的平均障碍度"),
    "mean_obstacles_dimension": ("Mean obstacle degree of each dimension", "各维度的平均障碍度"),
    "obstacles_indicator": ("Obstacles by indicator", "指标障碍度均值"),
    "obstacles_dimension": ("Obstacles by dimension", "维度障碍度均值"),
    "obstacle_chart": ("The largest obstacles, on average", "平均障碍度排序"),
    "obstacle_lines": ("Each dimension's mean obstacle degree by period", "各维度平均障碍度的变化"),
    "obstacle_percent": ("Obstacle degree (%)", "障碍度（%）"),
    "entity_obstacles": ("Each entity's obstacle degrees by dimension", "各对象的维度障碍度"),
    "chief_obstacles": ("Each entity's chief obstacles", "各对象的主要障碍因子"),
    "chief_sheet": ("Chief obstacles", "主要障碍因子"),
}

SECTION_TEXTS = _DATA | _WORKING | _FACTORS | _COUPLING | _OBSTACLES
