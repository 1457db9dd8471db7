"""The sentences in which a report states its method."""

METHOD_STEPS = {
    "data": (
        "Data: {n:,} of {total:,} {total:entity/entities} {n:is/are} ranked on {p} "
        "{p:indicator/indicators}. Unranked entities have no part in the weights and scales.",
        "数据：{total:,} 个对象中有 {n:,} 个按 {p} 个指标参与排名。未参与排名的对象不用于计算权重与尺度。",
    ),
    "panel": (
        "Data: a panel of {p} {p:indicator/indicators} over {span}. In {period}, {n:,} of {total:,} "
        "{total:entity/entities} {n:is/are} ranked. Unranked entities have no part in the weights and "
        "scales.",
        "数据：{span} 的面板数据，含 {p} 个指标。{period} 的 {total:,} 个对象中有 {n:,} 个参与排名。"
        "未参与排名的对象不用于计算权重与尺度。",
    ),
    "aggregate": (
        "{name}: an entity's rows are combined by their {way}.",
        "{name}：同一对象的多行按 {way} 合并。",
    ),
    "every_column": ("every column of numbers", "所有数值列"),
    "where": (
        "Only rows that meet this condition are used: {expression}",
        "仅使用满足以下条件的行：{expression}",
    ),
    "column": ("In each row, {name} = {expression}", "每一行中，{name} = {expression}"),
    "ratings": ("{name} is rated: {table}.", "{name} 的评级赋值：{table}。"),
    "aliases": ("These names are joined: {table}.", "以下名称已合并：{table}。"),
    "points_table": ("{name} earns points: {table}.", "{name} 的计分标准：{table}。"),
    "between_points": (
        "Between two values the points are interpolated, and beyond the ends they stay the same. The steps "
        "below work on these points, from 0 to 100.",
        "计分标准的各档之间线性插值，两端之外不再增减。正向化与标准化均针对该分值（0–100）。",
    ),
    "points": (
        "Points: the score × {factor:g}, from 0 to 100. No scale or weight depends on the other entities.",
        "考核分：得分 × {factor:g}，取值 0–100。尺度和权重均与其他对象无关。",
    ),
    "bonuses": (
        "Bonuses and penalties are added before ranking, as points of the scale that is shown.",
        "加减分按所示分制计入后再排名。",
    ),
    "decimals": (
        "{name} are rounded to {count} decimal {count:place/places} before ranks and grades, with halves "
        "going up.",
        "{name}先四舍五入到 {count} 位小数，再排名和划分等级。",
    ),
    "rounded_points": ("Points", "考核分"),
    "rounded_score_100": ("The 60–100 scores", "百分制得分"),
    "grades_by_points": (
        "Grades: the best level whose lowest points an entity reaches. A grade is borderline if under "
        "{firm:.0%} of the draws give it.",
        "等级：取考核分达到其下限的最高等级。随机试算中保持率低于 {firm:.0%} 者为临界。",
    ),
    "markers": (
        "In {name}, these stand for no value: {markers}.",
        "{name} 中的以下写法表示缺失：{markers}。",
    ),
    "denominator": ("{name} is divided by {denominator}.", "{name} 已除以 {denominator}。"),
    "weighted": ("{name}: each row is weighted by {column}.", "{name}：各行按 {column} 加权。"),
    "min_rows": (
        "An entity with under {count:,} source {count:row/rows} is not ranked.",
        "源数据不足 {count:,} 行的对象不参与排名。",
    ),
    "goalposts": (
        "{name} is scaled between the fixed goalposts {low:g} and {high:g}. A value beyond one of them "
        "counts as that goalpost.",
        "{name} 限定在 {low:g} 至 {high:g} 之间，并以此为标准化的固定上下限。",
    ),
    "winsorize": (
        "{name}: the highest and lowest {share:.3g}% are winsorized.",
        "{name}：两端各缩尾 {share:.3g}%。",
    ),
    "log": ("{name} is scored as ln(value).", "{name} 按 ln(数值) 计分。"),
    "log1p": ("{name} is scored as ln(1 + value).", "{name} 按 ln(1 + 数值) 计分。"),
    "gate": ("Gate: {bounds}, or the entity is not ranked.", "门槛：{bounds}，否则不参与排名。"),
    "missing_exclude": (
        "Missing values: an entity that lacks one is not ranked.",
        "缺失值：有缺失的对象不参与排名。",
    ),
    "missing_fail": ("Missing values: none were allowed.", "缺失值：不允许缺失。"),
    "missing_previous": (
        "Missing values: filled with the entity's latest earlier value.",
        "缺失值：以该对象最近一期的数值填补。",
    ),
    "missing_interpolate": (
        "Missing values: interpolated between the entity's nearest periods, or else carried forward.",
        "缺失值：在该对象前后最近两期之间线性插值；其后无数据时沿用最近一期的数值。",
    ),
    "missing_mean": (
        "Missing values: filled with the mean of the period's other ranked entities{by}.",
        "缺失值：以当期其他参评对象{by}的均值填补。",
    ),
    "missing_median": (
        "Missing values: filled with the median of the period's other ranked entities{by}.",
        "缺失值：以当期其他参评对象{by}的中位数填补。",
    ),
    "by": (" with the same {name}", "（{name} 相同者）"),
    "outliers_flag": ("Outliers: reported, and scored as they are.", "异常值：予以提示，按原值计分。"),
    "outliers_fail": (
        "Outliers: none were allowed, unless accepted as real.",
        "异常值：除已确认属实者外，不允许存在。",
    ),
    "outliers_winsorize": (
        "Outliers: a value more than 1.5 interquartile ranges beyond a quartile is moved to that limit. The "
        "quartiles are those of its own period and group, even under a baseline. An indicator with at most "
        "five different values, or whose quartiles are equal, is left as it is.",
        "异常值：超出四分位数 1.5 倍四分位距的数值缩尾至该界限。四分位数逐期、逐组计算，设有基准时亦然；"
        "取值不超过五种或四分位距为 0 的指标不作处理。",
    ),
    "outliers_exclude": (
        "Outliers: an entity with a far value or an unusual combination of values is not ranked.",
        "异常值：有极端数值或数值组合异常的对象不参与排名。",
    ),
    "outliers_exclude_combinations": (
        "Outliers: an entity with an unusual combination of values is not ranked.",
        "异常值：数值组合异常的对象不参与排名。",
    ),
    "skew": (
        "Skew: while |skewness| ≥ 2 and excess kurtosis ≥ 3.5, one more value is winsorized; "
        "if five do not suffice, ln(x − min + 0.01 × range) is used.",
        "偏度：当 |偏度| ≥ 2 且超额峰度 ≥ 3.5 时逐个缩尾；五个仍不足则改用 ln(x − 最小值 + 0.01 × 极差)。",
    ),
    "treated": (
        "{count:,} {count:value was/values were} imputed or winsorized in this period.",
        "本期经填补或缩尾的数值共 {count:,} 个。",
    ),
    "untreated": ("No value was imputed or winsorized in this period.", "本期没有数值被填补或缩尾。"),
    "of": (" of {name}", "（{name}）"),
    "orient": (
        "Orientation: x if more is better; anchor − x if less is better; anchor − the distance from a "
        "target or interval. The anchor is the largest value or distance fitted.",
        "正向化：正向指标取 x；逆向指标取 基点 − x；目标值或区间指标取 基点 − 距离。"
        "基点为拟合数据中的最大值或最大距离。",
    ),
    "scale": (
        "Scaling: z = (oriented value − centre) / spread, with {how}.",
        "标准化：z =（正向化值 − 中心）/ 尺度，{how}。",
    ),
    "cap": (
        "Cap: a value more than {cap:g} standard {cap:deviation/deviations} from its indicator's mean is "
        "scored as if it lay at that distance. Indicators with goalposts are not capped.",
        "封顶：偏离指标均值超过 {cap:g} 个标准差的数值，按恰好偏离该幅度计分。设有固定上下限的指标不封顶。",
    ),
    "scale_zscore": ("the mean and the standard deviation (n − 1)", "中心为均值，尺度为标准差（n − 1）"),
    "scale_minmax": ("the minimum and the range", "中心为最小值，尺度为极差"),
    "scale_minmax100": ("the minimum and a hundredth of the range", "中心为最小值，尺度为极差的百分之一"),
    "scale_robust": (
        "the median and 1.4826 × the median absolute deviation",
        "中心为中位数，尺度为 1.4826 × 绝对中位差",
    ),
    "scale_vector": ("0 and the root of the sum of squares", "中心为 0，尺度为平方和的平方根"),
    "scale_none": ("0 and 1", "中心为 0，尺度为 1"),
    "weigh": ("Weights{node}: {method}", "权重{node}：{method}"),
    "idea_pca": (
        "An indicator weighs more, the more closely it follows the main patterns that the indicators share.",
        "指标的权重取决于它在各指标共同的主要变动中所占的分量。",
    ),
    "idea_factors": (
        "The indicators are summed up in a few factors, and each factor weighs by how much of their "
        "variation it explains.",
        "将各指标概括为少数几个公因子，各因子按其方差贡献率加权。",
    ),
    "idea_distinct": (
        "The weights come from the principal components. Indicators that say the same thing share one "
        "weight, so that nothing counts twice. One that says something of its own weighs more.",
        "权重由主成分算得，含义相近的指标分享同一份权重，避免重复计分；信息独特的指标权重较大。",
    ),
    "idea_entropy": (
        "An indicator weighs more, the more unevenly the entities do on it.",
        "各对象在某指标上差异越悬殊，该指标权重越大。",
    ),
    "idea_critic": (
        "An indicator weighs more if it varies much, and agrees little with the others.",
        "变异越大、与其他指标越不一致的指标，权重越大。",
    ),
    "idea_equal": ("Equal weights are used.", "采用相等的权重。"),
    "idea_manual": (
        "Weights were decided beforehand, and do not come from the data.",
        "权重事先确定，与数据无关。",
    ),
    "idea_ahp": (
        "Weights come from people's judgements: for each pair of indicators, which matters more, and by how "
        "much.",
        "权重来自对两两重要性的判断。",
    ),
    "idea_combined": ("Weights are a blend of those of several methods.", "权重由多种方法的结果组合而成。"),
    "idea_textbook": (
        "The retained components' scores are added, each times its share of the variance, and each signed "
        "so that its largest loading is positive. Doing better on an indicator may then lower the score.",
        "各保留主成分（绝对值最大的载荷取正）的得分按方差贡献率加权求和；指标变好时，得分可能反而降低。",
    ),
    "idea_minmax": (
        "Each indicator is scaled from its worst value, 0, to its best, 1.",
        "改按（正向化值 − 最小值）/ 极差进行标准化。",
    ),
    "idea_zscore": (
        "Each indicator is scaled by its mean and standard deviation.",
        "改按（正向化值 − 均值）/ 标准差进行标准化。",
    ),
    "idea_without_outliers": (
        "The weights and scales are fitted without the entities that have outlying values. Those entities "
        "are still ranked.",
        "计算权重与尺度时剔除含异常值的样本，这些样本仍参与排名。",
    ),
    "idea_cap": (
        "A value more than three standard deviations from its indicator's mean counts as if it lay at that "
        "distance.",
        "偏离指标均值超过 3 个标准差的数值，按恰好偏离 3 个标准差计分。",
    ),
    "idea_costs_ideal": (
        "A negative indicator's own values are normalized, and its lowest is the ideal.",
        "对逆向指标的原始值作向量归一化，并以最小值为正理想解。",
    ),
    "idea_costs_reflect": (
        "A negative indicator is turned into max − x before it is normalized.",
        "逆向指标先转为（最大值 − x），再作向量归一化。",
    ),
    "variant_scaling": ("This variant uses {name}.", "该方案采用 {name}。"),
    "see_method": ("Method has the details.", "详见“方法”部分。"),
    "method_pca": (
        "PCA: each retained eigenvector, times its share of the variance, summed.",
        "主成分法：各保留主成分的特征向量乘以其方差贡献率后求和。",
    ),
    "method_factors": (
        "Factor analysis: principal components of the correlation matrix, rotated by varimax with Kaiser's "
        "normalization, and scored by regression. Each factor is signed so that its loadings sum above 0. "
        "A coefficient is the sum over the factors of score coefficient × the factor's weight.",
        "因子分析：由相关矩阵按主成分法提取公因子，作 Kaiser 正态化的最大方差旋转，用回归法计算因子得分；"
        "各因子的载荷之和取正。指标的系数为各因子上的 得分系数 × 因子权重 之和。",
    ),
    "retain_factors": (
        "Factors are retained by the rule of {rule}{kept}. A factor's weight is its rotated sum of squared "
        "loadings, over {whole}.",
        "公因子：按“{rule}”的规则提取{kept}。因子权重为其旋转后的载荷平方和除以{whole}。",
    ),
    "factors_kept": (
        ", which keeps {k}, with {share:.1%} of the variance",
        "，共 {k} 个，累计方差贡献率 {share:.1%}",
    ),
    "variance_retained": ("the total of those sums", "各因子的该项之和"),
    "variance_all": ("the total variance", "总方差"),
    "costs_reflect_step": (
        "Costs: a negative indicator is turned into max − x before it is normalized.",
        "逆向指标先转为 最大值 − x，再作向量归一化。",
    ),
    "costs_ideal_step": (
        "Costs: a negative indicator is normalized as it is, and its lowest value is the ideal, as Hwang "
        "and Yoon have it. So its anchor is 0, and its z is below zero.",
        "逆向指标按原始值作向量归一化，并以最小值为正理想解。因此其基点为 0，z 取负号。",
    ),
    "themes": (
        "Dimensions: each is scored as the whole is, on its own indicators, with their weights scaled to "
        "sum to 1. They change neither the weights nor the overall score.",
        "维度：各维度按与总分相同的方式，由所属指标计分，"
        "其权重按比例折算为合计 1。划分维度不改变权重和总分。",
    ),
    "coupling_step": (
        "Coupling: of the dimensions' scores U, C = {k} (Π U)^(1/{k}) / Σ U; T = {terms}; and D = √(C × T). "
        "The dimension with the lowest score lags. A range of D is the 5th to 95th percentile over those "
        "draws that keep the scaling.",
        "耦合协调度：记各维度得分为 U，耦合度 C = {k} (Π U)^(1/{k}) / Σ U；综合发展指数 T = {terms}；"
        "耦合协调度 D = √(C × T)。得分最低的维度为滞后维度。D 的区间为沿用本标准化方法的各次随机试算中的第 "
        "5 至第 95 百分位。",
    ),
    "method_distinct": (
        "Distinct weights, from principal components: weight ∝ Σ v² · λ / (λ + 0.25) over all components "
        "of the correlation matrix, where λ is a component's eigenvalue and v the indicator's entry in its "
        "eigenvector. So each independent direction counts about once. Pure noise gets a full share too.",
        "去重法（基于主成分）：权重 ∝ Σ v² · λ / (λ + 0.25)，对相关矩阵的全部主成分求和，其中 λ 为特征值，"
        "v 为该指标在特征向量中的分量；每个独立方向大约只计一次。纯噪声指标同样会得到完整份额。",
    ),
    "method_entropy": (
        "Entropy: weight ∝ 1 − e, where e = −Σ p ln p / ln n, "
        "n is the number of rows fitted, p is a row's share of the min-max values, and 0 ln 0 is 0.",
        "熵权法：权重 ∝ 1 − e，其中 e = −Σ p ln p / ln n，n 为参与拟合的样本数，"
        "p 为各样本极差标准化值所占的比重，0 ln 0 记为 0。",
    ),
    "method_critic": (
        "CRITIC: weight ∝ the standard deviation of the min-max values × Σ (1 − r) "
        "over the other indicators, where r is its correlation with each.",
        "CRITIC 法：权重 ∝ 极差标准化值的标准差 × Σ (1 − r)，r 为它与其他各指标的相关系数。",
    ),
    "method_equal": ("Equal weights.", "等权法。"),
    "method_manual": ("Stated beforehand.", "人工赋权，权重事先给定。"),
    "method_ahp": (
        "AHP: the principal eigenvector of the pairwise judgements, several judges merged by geometric mean.",
        "层次分析法：取两两比较矩阵的主特征向量；多位专家的判断按几何平均合并。",
    ),
    "method_combined": (
        "Combined: the geometric mean, in the stated shares, of each method's weights.",
        "组合赋权：按给定份额，对各方法的权重取加权几何平均。",
    ),
    "stated": ("These are {key}: {values}.", "给定的{key}：{values}。"),
    "key_combine": ("the shares", "份额"),
    "key_weights": ("the weights", "权重"),
    "key_judgements": ("the judgements", "两两比较"),
    "way_mean": ("mean", "均值"),
    "way_sum": ("sum", "总和"),
    "way_median": ("median", "中位数"),
    "way_min": ("least", "最小值"),
    "way_max": ("greatest", "最大值"),
    "way_count": ("count", "行数"),
    "way_weighted_mean": ("weighted mean", "加权均值"),
    "percentile": ("percentile {rank}", "第 {rank} 百分位数"),
    "grades_by_share": (
        "Grades: each level takes its share of the ranks, rounded, and tied entities share the better grade. "
        "One that holds in under {firm:.0%} of the draws is borderline.",
        "等级：各等级按其份额（四舍五入）依名次划分，并列者同取较高等级。保持率低于 {firm:.0%} 者为临界。",
    ),
    "grades_by_score": (
        "Grades: the best level whose lowest 60–100 score the entity reaches before rounding. "
        "One that holds in under {firm:.0%} of the draws is borderline.",
        "等级：按未取整的百分制得分，取所达到的最高等级。保持率低于 {firm:.0%} 者为临界。",
    ),
    "retain": (
        "Components: the covariance matrix of z is decomposed. The rule of {rule} retains {k}, with "
        "{share:.1%} of the variance.",
        "主成分：对 z 的协方差矩阵做特征分解。按“{rule}”的规则保留 {k} 个，累计方差贡献率 {share:.1%}。",
    ),
    "rule_auto": (
        "85% of the variance (90% above 15 indicators)",
        "累计方差贡献率达到 85%，指标多于 15 个时达到 90%",
    ),
    "rule_kaiser": ("eigenvalues above the mean", "特征值大于均值"),
    "rule_above_one": ("eigenvalues above 1", "特征值大于 1"),
    "rule_elbow": ("the scree plot's elbow", "碎石图拐点"),
    "rule_count": ("a fixed number", "固定个数"),
    "rule_share": ("{share:.4g}% of the variance", "累计方差贡献率达到 {share:.4g}%"),
    "sign_largest": (
        "Sign rule: each eigenvector's largest entry is positive.",
        "符号规则：各特征向量中绝对值最大的分量取正。",
    ),
    "sign_sum": (
        "Sign rule: each eigenvector's entries sum to a positive number.",
        "符号规则：各特征向量的分量之和为正。",
    ),
    "sign_absolute": (
        "Sign rule: every entry of an eigenvector counts by its absolute value, so doing better never "
        "lowers a score. This ranks much as equal weights do, and related indicators still count twice.",
        "符号规则：特征向量各分量取绝对值，因此指标变好不会降低得分。其排名与等权法十分接近，"
        "且相关指标仍会被重复计分。",
    ),
    "denominator_retained": (
        "Denominator: each retained eigenvalue is divided by the sum of the retained ones.",
        "分母：各保留特征值除以保留特征值之和。",
    ),
    "denominator_all": (
        "Denominator: each retained eigenvalue is divided by the sum of all of them.",
        "分母：各保留特征值除以全部特征值之和。",
    ),
    "sum": ("Score{node}: Σ coefficient × z.", "得分{node}：Σ 系数 × z。"),
    "geometric": (
        "Score{node}: Π z^weight. "
        "A member whose lowest z is not positive is first shifted so that it is 1% of its range.",
        "得分{node}：Π z^权重。最小值不为正的成员先平移，使最小值等于其极差的 1%。",
    ),
    "topsis": (
        "Score{node}: TOPSIS, d⁻ / (d⁺ + d⁻), "
        "from the Euclidean distances of weight × z to the best and the worst values fitted.",
        "得分{node}：TOPSIS，d⁻ /（d⁺ + d⁻），d⁺、d⁻ 为 权重 × z 到最优值、最劣值的欧氏距离。",
    ),
    "baseline": (
        "Baseline: the weights and scales were fitted on {n:,} {n:row/rows} from {name}, and score every "
        "period alike.",
        "基准：权重与尺度由 {name} 的 {n:,} 个样本算得，各期计分方式相同。",
    ),
    "ranks": (
        "Ranks: 1 is best, and tied entities share the better rank. The 60–100 score is only for display: "
        "it maps a score of {low} to 60, and one of {high} to 100.",
        "名次：1 为最优，并列者取较小名次。百分制得分仅用于展示：得分 {low} 对应 60，{high} 对应 100。",
    ),
    "draws": (
        "Rank ranges: the 5th to 95th percentile over {count:,} {count:draw/draws}, with seed {seed}. Each "
        "draw {varied}. The ranges are not confidence intervals.",
        "名次区间：{count:,} 次随机试算所得名次的第 5 至第 95 百分位，随机种子 {seed}。每次试算：{varied}。"
        "它不是置信区间。",
    ),
    "vary_entities": (
        "fits the weights and scales again without {drop:.0%} of the entities (without one, in a small "
        "group)",
        "剔除 {drop:.0%} 的对象（不足两个时剔除一个）后重新拟合",
    ),
    "vary_weights": ("moves each computed weight by up to {noise:.0%}", "将算得的各权重变动至多 {noise:.0%}"),
    "vary_stated_weights": (
        "moves each stated weight by up to {noise:.0%}",
        "将给定的各权重变动至多 {noise:.0%}",
    ),
    "vary_scaling": ("uses either the scaling above or {other}", "随机选用上述标准化方法或 {other}"),
    "vary_values": ("draws imputed values and means of few rows anew", "重新抽取填补值和小样本均值"),
    "run": (
        "Run {run}, {time:%Y-%m-%d %H:%M} UTC, eigenrank {version}, on {source}. The warehouse has all of "
        "its results, and eigenrank verify recomputes them.",
        "运行编号 {run}，{time:%Y-%m-%d %H:%M} UTC，eigenrank {version}，数据来自 {source}。"
        "完整结果见数据仓库，可用 eigenrank verify 复算。",
    ),
}
