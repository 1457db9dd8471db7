"""The headings and labels of the HTML report and the workbook."""

from eigenrank.messages.words import Language, Words

_TEXTS = {
    "report": ("Ranking report", "综合评价报告"),
    "title": ("Ranking of {name}", "{name} 综合评价"),
    "title_of": ("{title}, {period}", "{title}（{period}）"),
    "contents": ("Contents", "目录"),
    "is_low": ("low {name}", "{name}低"),
    "is_high": ("high {name}", "{name}高"),
    "is_on_target": ("{name} on target", "{name}达标"),
    "is_off_target": ("{name} off target", "{name}偏离目标"),
    "last": ("Last: {names}.", "排名最后：{names}。"),
    "why_last": ("It is held back most by {names}.", "其主要不足在于：{names}。"),
    "ungrouped": (
        "Not ranked, as their groups are too small: {count:,}.",
        "因所在分组对象过少而未参与排名：{count:,} 个。",
    ),
    "grade": ("Grade", "等级"),
    "grades": ("Grades", "等级划分"),
    "grades_note": (
        "The percentage is the share of the draws in which an entity keeps its grade. "
        "* marks a borderline one.",
        "百分比为随机抽取中保持该等级的比例。* 表示等级处于临界。",
    ),
    "grade_chance": ("Chance of keeping it", "保持率"),
    "grade_before": ("Before", "上期等级"),
    "grade_moves": ("Moves between grades", "等级变动"),
    "no_moves": ("Nobody's grade has changed.", "没有对象的等级发生变化。"),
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
    "years": ("Periods at a glance", "历期一览"),
    "years_note": (
        "The rank in each period, with the score of 60 to 100 below it, "
        "for the entities listed in the ranking.",
        "排名表所列对象在各期的名次，其下为百分制得分。",
    ),
    "years_cut": (
        "The sheets by period hold the best {count:,} entities.",
        "历期工作表仅含前 {count:,} 个对象。",
    ),
    "one_scale": (
        "One baseline scored every period, so scores can be compared.",
        "各期按同一基准计分，得分可以跨期比较。",
    ),
    "own_scales": (
        "Each period has its own scale, so a score shows standing, and not progress. "
        "A baseline would show both.",
        "各期单独计分，得分只反映相对位置，不反映进步。设置基准后可跨期比较。",
    ),
    "score_trend": ("Score over time", "得分变化"),
    "ranks_by_period": ("Ranks by period", "历期名次"),
    "scores_by_period": ("Scores by period", "历期得分"),
    "weights_by_period": ("Weights by period", "历期权重"),
    "categories": ("Means by category", "分类均值"),
    "categories_note": (
        "The mean score of 60 to 100. All categories are scored by one model.",
        "百分制得分的均值。各类别按同一模型计分。",
    ),
    "mean_rank": ("Mean rank", "平均名次"),
    "what_if": ("What if the weights were different?", "如果权重不同会怎样？"),
    "what_if_note": (
        "Move a weight, or untick an indicator. Values, scales and who is ranked stay as published.",
        "拖动权重或取消勾选某个指标。数值、尺度和参评对象保持不变。",
    ),
    "what_if_large": (
        "This report is too large to hold the values that this needs.",
        "本报告过大，未包含试算所需的数值。",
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
    "was_winsorized": ("winsorized; the source has {value}", "缩尾值，源数据为 {value}"),
    "foot": ("Show the last", "显示末尾"),
    "top": ("Show the first", "显示开头"),
    "showing_last": ("The last {shown} of {total}", "显示最后 {shown} 个，共 {total} 个"),
    "hidden_components": (
        "Tables and maps show the first {shown} of the {retained} retained components. The workbook has all.",
        "共保留 {retained} 个主成分，图表显示前 {shown} 个，全部见于工作簿。",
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
    "why_first": ("Its greatest strengths are {names}.", "其最大优势在于：{names}。"),
    "heaviest": ("The heaviest weights are on {names}.", "权重最大的指标：{names}。"),
    "unranked": ("Not ranked: {count:,}.", "未参与排名：{count:,} 个。"),
    "warnings": ("Warnings to read before use: {count:,}.", "使用前请阅读 {count:,} 条警告。"),
    "verdict": ("Verdict", "稳健性结论"),
    "stable": ("Stable", "稳健"),
    "caution": ("Use with caution", "谨慎使用"),
    "reference_only": ("For reference only", "仅供参考"),
    "locked": ("locked", "已锁定"),
    "group": ("Group", "分组"),
    "groups": ("All groups", "各组概览"),
    "groups_cut": (
        "Details follow for the first {count} groups. eigenrank report --group gives any other.",
        "以下为前 {count} 组的详情，其他组可用 eigenrank report --group 生成。",
    ),
    "first": ("First", "第一名"),
    "ranked_count": ("Ranked", "参评数"),
    "ranking": ("Ranking", "排名"),
    "ranking_note": (
        "The range holds 90% of the ranks that an entity gets when the choices listed under Method are "
        "varied. Where ranges overlap, the order is not firm.",
        "名次区间：按“方法”一节所述变动各项选择时，90% 的名次落在此区间内。区间重叠时，先后次序并不确定。",
    ),
    "search": ("Search", "搜索"),
    "more": ("Show more", "显示更多"),
    "showing": ("The first {shown} of {total}", "显示前 {shown} 个，共 {total} 个"),
    "cut": (
        "This holds the best {count:,} entities of the group. The warehouse has them all.",
        "此处仅含本组前 {count:,} 个对象，完整结果见数据仓库。",
    ),
    "rank": ("Rank", "名次"),
    "range": ("Rank range", "名次区间"),
    "rank_low": ("Range from", "区间起点"),
    "rank_high": ("Range to", "区间终点"),
    "entity": ("Entity", "对象"),
    "id": ("Id", "编号"),
    "score": ("Score", "得分"),
    "score_100": ("60–100", "百分制"),
    "points": ("{points:.1f} points", "{points:.1f} 分"),
    "change": ("Change", "升降"),
    "like_for_like": ("Like for like", "同口径升降"),
    "like_for_like_note": (
        "The field has changed. Like for like counts only the entities ranked in both periods.",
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
        "Choose any entity in the ranking. "
        "A bar is what an indicator adds to its score, less what it adds on average.",
        "在排名表中选择任一对象。条形表示各指标对其得分的贡献减去该指标的平均贡献。",
    ),
    "apportioned": (
        "This score is not a sum, "
        "so it is divided among the indicators in proportion to their weighted values.",
        "该得分不是加权和，因此按各指标加权值的比例分摊。",
    ),
    "rounded": (
        "In a report this large, contributions are rounded and values left out.",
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
    "comparison": ("Comparison", "方案对比"),
    "variant": ("Variant", "方案"),
    "published": ("published", "本报告"),
    "minmax": ("min-max scaling", "极差标准化"),
    "zscore": ("z-scores", "Z 分数标准化"),
    "textbook": ("textbook PCA", "教科书主成分"),
    "without_outliers": ("without outliers", "剔除异常值"),
    "cap": ("values capped at 3 deviations", "数值限于 3 个标准差内"),
    "pca": ("PCA", "主成分法"),
    "distinct": ("distinct weights", "去重法"),
    "entropy": ("entropy weights", "熵权法"),
    "critic": ("CRITIC weights", "CRITIC 法"),
    "equal": ("equal weights", "等权法"),
    "rank_correlation": ("Rank correlation", "等级相关系数"),
    "top_overlap": ("Top {top} kept", "前 {top} 名保留比例"),
    "leaders_note": ("The leaders' ranks under each variant.", "前列对象在各方案下的名次。"),
    "sensitivity": ("Sensitivity", "敏感性分析"),
    "top_chance": ("Chance of top {top}", "进入前 {top} 名的概率"),
    "choice": ("Choice varied", "变动的选择"),
    "shift": ("Mean move in rank", "平均名次变动"),
    "without": ("without {name}", "去掉 {name}"),
    "scaling": ("Scaling", "标准化"),
    "imputation": ("Imputation", "缺失值填补"),
    "structure": ("How the indicators relate", "指标之间的关系"),
    "correlations": ("Correlations of the oriented indicators", "正向化指标的相关系数"),
    "adequacy": (
        "KMO {kmo:.2f}. Bartlett's test: χ² = {chi:,.1f}, df = {df:,}, p {p}. Cronbach's α {alpha:.2f}.",
        "KMO {kmo:.2f}。Bartlett 检验：χ² = {chi:,.1f}，df = {df:,}，p {p}。Cronbach α {alpha:.2f}。",
    ),
    "widest": ("Only the {count} heaviest indicators are shown.", "仅显示权重最大的 {count} 个指标。"),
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
    "distances": ("Robust Mahalanobis distance, by rank", "稳健马氏距离（按名次）"),
    "findings": ("Findings", "发现与提示"),
    "warning": ("Warning", "警告"),
    "note": ("Note", "提示"),
    "and_more": ("The warehouse has {count:,} more of this kind.", "数据仓库中另有 {count:,} 条同类记录。"),
    "method": ("Method", "方法"),
    "aggregation": ("Aggregation", "合成方式"),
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
    """Looks up the labels above, and a page's `own`, in one language."""

    def __init__(self, language: Language, own: dict[str, tuple[str, str]] | None = None) -> None:
        self.language: Language = language
        self._texts = _TEXTS | (own or {})

    def __call__(self, key: str, /, **figures: object) -> str:
        """A key that has no text, such as the name of a method added later, stands for itself."""
        return Words(*self._texts[key]).say(self.language, **figures) if key in self._texts else key


def label_of(key: str) -> Words:
    return Words(*_TEXTS.get(key, (key, key)))


def setting_in_words(value: str) -> Words:
    """A direction or a sign rule: in English as the spec has it, and in Chinese."""
    return Words(value, _SETTINGS.get(value, value))
