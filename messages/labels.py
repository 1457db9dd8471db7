"""The headings and labels of a ranking's report, in every format."""

from eigenrank.messages.section_labels import SECTION_TEXTS
from eigenrank.messages.words import Language, Words

_TEXTS = SECTION_TEXTS | {
    "report": ("Ranking report", "综合评价报告"),
    "title": ("Ranking of {name}", "{name} 综合评价"),
    "title_of": ("{title}, {period}", "{title}（{period}）"),
    "contents": ("Contents", "目录"),
    "is_low": ("low {name}", "{name}低"),
    "is_high": ("high {name}", "{name}高"),
    "is_on_target": ("{name} on target", "{name}达标"),
    "is_off_target": ("{name} off target", "{name}偏离目标"),
    "last": ("The last place goes to {names}.", "排名最后：{names}。"),
    "why_last": ("It is held back most by {names}.", "其主要不足在于：{names}。"),
    "ungrouped": (
        "{count:,} {count:entity is/entities are} not ranked, for want of enough others in the same group.",
        "因所在分组对象过少而未参与排名：{count:,} 个。",
    ),
    "grade": ("Grade", "等级"),
    "grades": ("Grades", "等级划分"),
    "grades_note": (
        "The percentage says how often an entity keeps its grade when the ranking is repeated with small "
        "random changes. * marks a borderline one.",
        "百分比为随机变动各项选择、重复排名时保持该等级的比例。* 表示等级处于临界。",
    ),
    "grade_chance": ("Chance of keeping it", "保持率"),
    "grade_before": ("Before", "上期等级"),
    "grade_moves": ("Moves between grades", "等级变动"),
    "no_moves": ("Nobody's grade has changed.", "没有对象的等级发生变化。"),
    "below_grade": ("below {grade}", "低于 {grade}"),
    "under_bound": ("under {bound:g}", "低于 {bound:g}"),
    "named": ("{name}: {value}", "{name}：{value}"),
    "span": ("{first} to {last}", "{first} 至 {last}"),
    "years_in_prose": ("{years}", "{years} 年"),
    "bracketed": ("{name} ({note})", "{name}（{note}）"),
    "semicolon": ("; ", "；"),
    "full_stop": (".", "。"),
    "table": ("Table", "表"),
    "figure": ("Figure", "图"),
    "star_note": ("* marks a borderline grade.", "* 表示等级处于临界。"),
    "decided_note": ("† marks a grade that was set by decision.", "† 表示该等级为直接评定。"),
    "ranges_of_first": ("Rank and rank range of the first {count:,}", "前 {count:,} 名的名次及名次区间"),
    "dot_and_band": ("{name} (dot) and its range (band)", "{name}（圆点）及其区间（色带）"),
    "not_ranked_table": ("Not ranked", "未参与排名的对象"),
    "in_use": ("{name} (in use)", "{name}（现用方法）"),
    "no_match": ("Nobody here matches “{text}”.", "此处没有与“{text}”匹配的对象。"),
    "too_few_in": (
        "{name} is not ranked, as its group {group} is too small.",
        "{name} 所在的 {group} 组对象过少，未参与排名。",
    ),
    "found_in": ("Press Enter to see a match in {group}.", "按回车键可在 {group} 中查看。"),
    "printed_search": ("This lists only those that match “{text}”.", "此处仅列出与“{text}”匹配的对象。"),
    "printed_group": (
        "This is only the group {group}, one of {count:,}.",
        "以下仅为 {group} 组，共 {count:,} 组。",
    ),
    "trial_cut": (
        "The first {shown} of {total}. Any other appears here when it is chosen or searched for in "
        "the ranking.",
        "共 {total} 个，显示前 {shown} 个。在排名中选中或搜索的对象也会在此显示。",
    ),
    "rows_in_all": ("{count:,} {count:row/rows} in all.", "共 {count:,} 行。"),
    "textbook_note": (
        "Textbook rank is the rank under the textbook's sum of components, for comparison. It "
        "decides nothing.",
        "“教科书名次”是按教科书的主成分加权求和所得的名次，仅供对照，不影响结果。",
    ),
    "borderline": ("Borderline", "临界"),
    "rule": ("Rule", "标准"),
    "by_share": ("{bound:.0%} of the entities", "占 {bound:.0%}"),
    "by_score": ("{bound:g} or more", "{bound:g} 分及以上"),
    "graded": ("Grade {grade}.", "等级 {grade}。"),
    "graded_firmly": (
        "Grade {grade}, which holds in {chance:.0%} of the trials.",
        "等级 {grade}，保持率 {chance:.0%}。",
    ),
    "graded_borderline": (
        "Grade {grade}, but borderline: it holds in {chance:.0%} of the trials.",
        "等级 {grade}，但处于临界：保持率 {chance:.0%}。",
    ),
    "range_spans": (
        " The rank range spans grades {best} to {worst}.",
        "名次区间跨越等级 {best} 至 {worst}。",
    ),
    "nearest_grade": (" The nearest other grade is {grade}.", "最接近的其他等级为 {grade}。"),
    "years": ("Periods at a glance", "历期一览"),
    "years_note": (
        "The rank in each period, with the 60–100 score below it, for the entities listed in the ranking.",
        "排名表所列对象在各期的名次，其下为百分制得分。",
    ),
    "years_cut": (
        "The sheets by period hold the best {count:,} {count:entity/entities}.",
        "历期工作表仅含前 {count:,} 个对象。",
    ),
    "one_scale": (
        "One baseline scored every period, so scores can be compared.",
        "各期按同一基准计分，得分可以跨期比较。",
    ),
    "own_scales": (
        "Each period has its own scale, so a score shows how an entity stands among the others, and not "
        "whether it has improved. With a baseline in the spec, it would show both.",
        "各期单独计分，得分只反映相对位置，不反映进步。设置基准后可跨期比较。",
    ),
    "trend_score": ("Score over time", "得分变化"),
    "trend_score_100": ("60–100 score over time", "百分制得分变化"),
    "trend_points": ("Points over time", "考核分变化"),
    "ranks_by_period": ("Ranks by period", "历期名次"),
    "score_100_by_period": ("60–100 scores by period", "历期百分制得分"),
    "points_by_period": ("Points by period", "历期考核分"),
    "weights_by_period": ("Weights by period", "历期权重"),
    "categories": ("Means by category", "分类均值"),
    "categories_note": (
        "The mean 60–100 score. All categories are scored by one model.",
        "百分制得分的均值。各类别按同一模型计分。",
    ),
    "mean_rank": ("Mean rank", "平均名次"),
    "what_if": ("What if the weights were different?", "如果权重不同会怎样？"),
    "what_if_note": (
        "Move a weight, or untick an indicator. Values, scales and who is ranked stay as published.",
        "拖动权重或取消勾选某个指标。数值、尺度和参评对象保持不变。",
    ),
    "what_if_large": (
        "This report has too many values to try other weights here. eigenrank diff compares two specs.",
        "本报告数据量过大，无法在此试算其他权重。可用 eigenrank diff 对比两份配置。",
    ),
    "not_published": ("A trial: this is not the published ranking", "仅为试算，并非正式发布的排名"),
    "trial_rank": ("Trial rank", "试算名次"),
    "published_rank": ("Published", "正式名次"),
    "reset": ("Back to the published weights", "恢复正式权重"),
    "no_weights": ("Keep at least one weight above zero.", "请至少保留一个大于零的权重。"),
    "own_value": ("Value", "数值"),
    "peer_median": ("Peer median", "同组中位数"),
    "effect": ("Effect on score", "对得分的影响"),
    "was_imputed": ("filled in; the source has none", "填补值，源数据缺失"),
    "was_winsorized": ("an extreme value, limited; the source has {value}", "缩尾值，源数据为 {value}"),
    "foot": ("Show the last", "显示末尾"),
    "top": ("Show the first", "显示开头"),
    "showing_last": ("The last {shown} of {total}", "显示最后 {shown} 个，共 {total} 个"),
    "hidden_components": (
        "Only the first {shown} of the {retained} retained {retained:component/components} {shown:is/are} "
        "shown.",
        "共保留 {retained} 个主成分，图表仅显示前 {shown} 个。",
    ),
    "correlated": ("Correlations with the components", "与各主成分的相关系数"),
    "loadings_defined": ("Loadings: eigenvector × √eigenvalue", "载荷：特征向量 × √特征值"),
    "farthest": ("Beyond the limit, farthest first:", "超出界限者（由远及近）："),
    "manual": ("stated weights", "人工赋权"),
    "ahp": ("AHP", "层次分析法"),
    "combined": ("combined weights", "组合赋权"),
    "conclusion": ("Conclusion", "结论"),
    "headline": ("{first} ranks first of {n:,}", "{n:,} 个对象中，{first} 排名第一"),
    "headline_tied": ("{first} share first place of {n:,}", "{n:,} 个对象中，{first} 并列第一"),
    "in_period": ("In {period}, {sentence}", "{period}，{sentence}"),
    "why_first": ("Its greatest strengths are {names}.", "其最大优势在于：{names}。"),
    "heaviest": ("The heaviest weights are on {names}.", "权重最大的指标：{names}。"),
    "weighs": ("{name} at {share:.1%}", "{name} 占 {share:.1%}"),
    "unranked": ("{count:,} {count:entity is/entities are} not ranked.", "未参与排名：{count:,} 个。"),
    "warnings": (
        "Before you use it, read the {count:,} {count:warning/warnings} under Findings.",
        "使用前请阅读“发现与提示”中的 {count:,} 条警告。",
    ),
    "verdict": ("Verdict", "稳健性结论"),
    "stable": ("Stable", "稳健"),
    "caution": ("Use with caution", "谨慎使用"),
    "reference_only": ("For reference only", "仅供参考"),
    "locked": ("locked", "已锁定"),
    "group": ("Group", "分组"),
    "groups": ("All groups", "各组概览"),
    "groups_cut": (
        "Details follow for the first {count} {count:group/groups}. eigenrank report --group gives any "
        "other.",
        "以下为前 {count} 组的详情，其他组可用 eigenrank report --group 生成。",
    ),
    "first": ("First", "第一名"),
    "ranked_count": ("Ranked", "参评数"),
    "ranking": ("Ranking", "排名"),
    "ranking_note": (
        "The ranking was repeated many times, with the choices under Method varied at random. Nine in ten "
        "of these draws put an entity within its rank range. Where ranges overlap, the order is not firm.",
        "名次区间：按“方法”一节所述随机变动各项选择、反复试算，九成试算的名次落在此区间内。区间重叠时，"
        "先后次序并不确定。",
    ),
    "search": ("Search", "搜索"),
    "more": ("Show more", "显示更多"),
    "showing": ("The first {shown} of {total}", "显示前 {shown} 个，共 {total} 个"),
    "cut": (
        "This holds only the best {count:,} {count:entity/entities} of the group.",
        "此处仅含本组前 {count:,} 个对象。",
    ),
    "rank": ("Rank", "名次"),
    "range": ("Rank range", "名次区间"),
    "rank_low": ("Range from", "区间起点"),
    "rank_high": ("Range to", "区间终点"),
    "entity": ("Entity", "对象"),
    "id": ("Id", "编号"),
    "score": ("Score", "得分"),
    "score_100": ("60–100 score", "百分制得分"),
    "points": ("Points", "考核分"),
    "in_points": ("{shown} points", "{shown} 分"),
    "in_score_100": ("60–100 score: {shown}", "百分制得分 {shown}"),
    "points_change": ("Change in points", "考核分变动"),
    "by_points": ("{bound:g} {bound:point/points} or more", "考核分 {bound:g} 及以上"),
    "years_note_points": (
        "The rank in each period, with the points below it, for the entities listed in the ranking.",
        "排名表所列对象在各期的名次，其下为考核分。",
    ),
    "one_scale_points": (
        "Points depend on no other entity, so they can be compared across periods.",
        "考核分与其他对象无关，可以跨期比较。",
    ),
    "own_scales_points": (
        "The method has changed between these periods, so their points cannot all be compared.",
        "各期的计分方法有过变动，考核分不能全部跨期比较。",
    ),
    "effect_points": ("Effect in points", "对考核分的影响"),
    "decisions": ("Corrections and adjustments", "更正与调整"),
    "adjustments": ("Bonuses and penalties", "加减分"),
    "reissued": ("Changed since the last issue", "较上次发布的变动"),
    "was_reissued": (
        "This replaces an earlier issue. Since then, {count:,} {count:input has/inputs have} changed.",
        "本报告取代此前发布的版本，其间有 {count:,} 项输入发生变动。",
    ),
    "what_changed": ("Change", "内容"),
    "reason": ("Reason", "理由"),
    "value_changed": ("{name}: from {before} to {after}", "{name}：由 {before} 改为 {after}"),
    "given_points": ("{points:+g} {points:point/points}", "加减分 {points:+g}"),
    "given_grade": ("Grade {grade}, in place of {computed}", "评定为等级 {grade}（按名次为 {computed}）"),
    "given_exclude": ("Not ranked in this period", "本期不参与排名"),
    "graded_by_decision": ("Grade {grade}, by decision.", "等级 {grade}（直接评定）。"),
    "cause_points": ("Bonus or penalty", "加减分"),
    "cause_grade": ("Grade by decision", "直接评定的等级"),
    "cause_exclude": ("Exclusion", "排除"),
    "changed_in_source": ("The source, or a formula, has changed.", "数据源或公式有变动。"),
    "withdrawn_entry": ("Withdrawn: {reason}", "已撤销：{reason}"),
    "was_corrected": ("corrected from {before}: {reason}", "已更正，原为 {before}：{reason}"),
    "none": ("none", "无"),
    "spec_lines": (
        "To use these weights, put these lines into the spec, in place of any of the keys method, weights, "
        "judgements, combine, scaling and dimensions. eigenrank diff shows what would change.",
        "如需采用这些权重，请将以下各行写入配置，替换原有的 method、weights、judgements、combine、scaling 和 "
        "dimensions。eigenrank diff 可显示由此带来的变化。",
    ),
    "no_spec_lines": ("A spec cannot state a weight below zero.", "配置中不能给定负权重。"),
    "change": ("Change", "升降"),
    "like_for_like": ("Like for like", "同口径升降"),
    "like_for_like_note": (
        "Entities have joined or left since the period before. “Like for like” gives the change of rank "
        "among only the entities ranked in both periods.",
        "参评对象有变动。“同口径升降”只在两期都参与排名的对象之间比较。",
    ),
    "source_rows": ("Rows", "数据行数"),
    "textbook_rank": ("Textbook rank", "教科书名次"),
    "low_volume": ("too few rows", "数据行数不足"),
    "status": ("Status", "状态"),
    "ranked": ("ranked", "已排名"),
    "incomplete": ("incomplete", "数据不全"),
    "gated": ("failed a gate", "未达门槛"),
    "excluded": ("excluded", "已排除"),
    "too_few": ("group too small", "组内对象过少"),
    "why": ("Why this rank", "得分构成"),
    "why_note": (
        "Choose any entity in the ranking. Each bar shows how far an indicator lifts its score above the "
        "average score, or holds it below.",
        "在排名表中选择任一对象。条形表示各指标使其得分高于或低于平均得分的幅度。",
    ),
    "apportioned": (
        "This score is not a sum, "
        "so it is divided among the indicators in proportion to their weighted values.",
        "该得分不是加权和，因此按各指标加权值的比例分摊。",
    ),
    "rounded": (
        "In a report this large, the bars are rounded and the indicators' own values are left out.",
        "报告较大，贡献值已取近似，且不含原始值。",
    ),
    "trend": ("Rank over time", "名次变化"),
    "weights": ("Weights", "权重"),
    "weight": ("Weight", "权重"),
    "overall_weight": ("Overall weight", "总权重"),
    "indicator": ("Indicator", "指标"),
    "direction": ("Direction", "方向"),
    "positive": ("more is better", "正向"),
    "negative": ("less is better", "逆向"),
    "reciprocal": ("less is better (1/x)", "逆向（取倒数）"),
    "target": ("target {target:g}", "目标值 {target:g}"),
    "interval": ("from {low:g} to {high:g}", "区间 {low:g} 至 {high:g}"),
    "basis": ("Basis", "依据"),
    "unit": ("Unit", "单位"),
    "coefficient": ("Coefficient", "系数"),
    "anchor": ("Anchor", "基点"),
    "centre": ("Centre", "中心"),
    "spread": ("Spread", "尺度"),
    "communality": ("Communality", "共同度"),
    "dimensions": ("Dimensions", "维度"),
    "dimension": ("Dimension", "维度"),
    "member": ("Member", "成员"),
    "overall": ("Overall", "总分"),
    "robustness": ("Would other choices change it?", "换一种做法，排名会变吗？"),
    "robustness_checks": ("Robustness checks", "稳健性检验"),
    "comparison": ("Comparison", "方案对比"),
    "variant": ("Variant", "方案"),
    "minmax": ("min-max scaling", "极差标准化"),
    "zscore": ("z-scores", "Z 分数标准化"),
    "textbook": ("textbook PCA", "教科书主成分"),
    "without_outliers": ("without outliers", "剔除异常值"),
    "cap": ("values capped at 3 deviations", "数值限于 3 个标准差内"),
    "costs_ideal": ("negative indicators normalized as they are", "逆向指标按原始值归一化"),
    "costs_reflect": ("negative indicators reversed, then normalized", "逆向指标先正向化再归一化"),
    "pca": ("PCA", "主成分法"),
    "distinct": ("distinct weights", "去重法"),
    "entropy": ("entropy weights", "熵权法"),
    "critic": ("CRITIC weights", "CRITIC 法"),
    "equal": ("equal weights", "等权法"),
    "rank_correlation": ("Rank correlation", "等级相关系数"),
    "top_overlap": ("Top {top} kept", "前 {top} 名保留比例"),
    "agreement_note": (
        "The entities were ranked again under each variant below, on the same data. The table gives "
        "Spearman's correlation of each variant's ranks with those reported here, and the share of the top "
        "{top} that stays there. The correlations run from {low} to {high}.",
        "以相同数据按下列各方案重新排名。表中给出各方案名次与本文名次的斯皮尔曼等级相关系数，以及前 "
        "{top} 名中仍居前 {top} 名的比例。相关系数介于 {low} 至 {high} 之间。",
    ),
    "leaders_note": ("The leaders' ranks under each variant.", "前列对象在各方案下的名次。"),
    "sensitivity": ("Sensitivity", "敏感性分析"),
    "top_chance": ("Chance of top {top}", "进入前 {top} 名的概率"),
    "choice": ("Choice varied", "变动的选择"),
    "shift": ("Mean move in rank", "平均名次变动"),
    "without": ("without {name}", "去掉 {name}"),
    "scaling": ("Scaling", "标准化"),
    "imputation": ("Imputation", "缺失值填补"),
    "structure": ("How the indicators relate", "指标之间的关系"),
    "correlations": (
        "Correlations of the indicators, each turned so that more is better",
        "正向化指标的相关系数",
    ),
    "adequacy": (
        "KMO {kmo:.2f}. Bartlett's test: χ² = {chi:,.1f}, df = {df:,}, p {p}. Cronbach's α {alpha:.2f}.",
        "KMO {kmo:.2f}。Bartlett 检验：χ² = {chi:,.1f}，df = {df:,}，p {p}。Cronbach α {alpha:.2f}。",
    ),
    "widest": (
        "Only the {count} heaviest {count:indicator is/indicators are} shown.",
        "仅显示权重最大的 {count} 个指标。",
    ),
    "scree": ("Variance of each component", "碎石图"),
    "components": ("Components", "主成分"),
    "component": ("Component", "主成分"),
    "pc": ("PC{number}", "主成分{number}"),
    "eigenvalue": ("Eigenvalue", "特征值"),
    "share": ("Share", "方差贡献率"),
    "cumulative": ("Cumulative", "累计贡献率"),
    "retained": ("Retained", "保留"),
    "loadings": ("Loadings", "载荷"),
    "rotated": ("Rotated loadings", "旋转后的载荷"),
    "correlated_rotated": ("Correlations with the rotated components", "与旋转后各主成分的相关系数"),
    "score_coefficients": ("Score coefficients", "得分系数"),
    "factor_scores": ("Standardized component scores", "标准化主成分得分"),
    "screening": ("Unusual values", "异常值筛查"),
    "boxplots": (
        "Each indicator's values, in interquartile ranges from its median",
        "各指标的分布（距中位数的四分位距倍数）",
    ),
    "distances": (
        "How unusual each entity's combination of values is (robust Mahalanobis distance), by rank",
        "各对象数值组合的异常程度（稳健马氏距离，按名次排列）",
    ),
    "findings": ("Findings", "发现与提示"),
    "authors_notes": ("Notes for the author", "附：作者须知"),
    "authors_notes_are": (
        "These notes are no part of the text above. Read any warning here before you use that text.",
        "以下内容不属于正文。使用正文前，请先阅读其中的警告。",
    ),
    "warning": ("Warning", "警告"),
    "note": ("Note", "提示"),
    "and_more": ("The warehouse has {count:,} more of this kind.", "数据仓库中另有 {count:,} 条同类记录。"),
    "method": ("Method", "方法"),
    "parameters": ("The fitted model", "模型参数"),
    "appendix": ("Appendix", "附录"),
    "ends": ("Raw values of the top five and the bottom five", "前五名与后五名的原始值"),
    "summary": ("Summary", "摘要"),
    "values": ("Values", "原始值"),
    "oriented": ("Oriented", "正向化"),
    "scaled": ("Scaled", "标准化值"),
    "contributions": ("Contributions", "贡献"),
    "eigenvectors": ("Eigenvectors", "特征向量"),
    "component_scores": ("Score by components", "按主成分复算"),
    "recomputed": ("Score, worked out", "复算得分"),
    "steps": (
        "The sheets from Values on hold formulas that work each score out step by step.",
        "从“原始值”起的各工作表含有公式，可逐步复算每个得分。",
    ),
    "needs_script": (
        "The charts and the full ranking need JavaScript.",
        "图表和完整排名需要启用 JavaScript。",
    ),
    "comma": (", ", "、"),
}


_SETTINGS = {"positive": "正向", "negative": "逆向", "target": "目标值", "interval": "区间"}
_SETTINGS |= {"largest": "最大分量", "sum": "分量之和"}


class Texts:
    """The texts of a page in one language: the labels above, and any of its `own`."""

    def __init__(self, language: Language, own: dict[str, tuple[str, str]] | None = None) -> None:
        self.language: Language = language
        self._texts = _TEXTS | (own or {})

    def __call__(self, key: str, /, **figures: object) -> str:
        """The text of a key, with its fields filled in. A key that has no text is returned as it is."""
        return Words(*self._texts[key]).say(self.language, **figures) if key in self._texts else key


def label_of(key: str) -> Words:
    """A label in both languages. A key that has no text stands for itself."""
    return Words(*_TEXTS.get(key, (key, key)))


def setting_in_words(value: str) -> Words:
    """A direction or a sign rule in both languages. The English is the word that the spec has."""
    return Words(value, _SETTINGS.get(value, value))
