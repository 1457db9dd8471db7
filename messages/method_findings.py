"""The findings about how weights were fitted and scores analysed, with their words."""

from enum import Enum

from eigenrank.messages.wording import note, warning
from eigenrank.messages.words import Words


class MethodFinding(Enum):
    """The kinds of finding about the method, in the order in which they deserve attention."""

    ONE_VALUE = warning(
        "one_value",
        "{winner} is first only because of its extreme {cause}. With extreme values limited (cap: {cap}), "
        "it would be {place}. Check the value, and add that cap unless one extreme value should decide.",
        "{winner} 仅凭 {cause} 的极端值位居第一；限制极端值（cap: {cap}）后为{place}。请核对该值；"
        "除非有意让单个极端值决定名次，请设置 cap。",
    )
    TIED_GRADE = warning(
        "tied_grade",
        "Because of ties, grade {grade} has {size:,} {size:entity/entities}, where its share would give "
        "{meant:,}. Add a finer indicator, or use fewer grades.",
        "因名次并列，等级 {grade} 有 {size:,} 个对象，而按比例应为 {meant:,} 个。请增加区分度更高的指标，"
        "或减少等级数。",
    )
    PUNISHED = warning(
        "negative_weight",
        "{indicator} has the coefficient {coefficient:.3g}, so doing better on it lowers the score. Use "
        "pca.formula: distinct, unless you must reproduce a textbook result.",
        "{indicator} 的系数为 {coefficient:.3g}，该指标越好得分反而越低。除非必须复现教科书结果，"
        "请使用 pca.formula: distinct。",
    )
    NEGLECTED = warning(
        "negligible_weight",
        "{indicator} has {weight:.1%} of the weight, under half an equal share, so it hardly counts. If "
        "every entity must reach some level on it, give it a gate.",
        "{indicator} 的权重仅为 {weight:.1%}，不到平均份额的一半，几乎不起作用。如属硬性要求，"
        "请为其设置门槛。",
    )
    SIGN_FLIPS = warning(
        "sign_flips",
        "A component's sign flips in {share:.0%} of the draws, so a small change in the data could change "
        "the weights abruptly. pca.formula: distinct has no signs to choose.",
        "{share:.0%} 的随机试算中主成分符号发生翻转，数据稍有变动即可能使权重突变。pca.formula: distinct "
        "无需选择符号。",
    )
    COUNT_FLIPS = warning(
        "component_count_flips",
        "Another number of components is kept in {share:.0%} of the draws, so a small change in the data "
        "could change the weights abruptly. Give pca.components as a count, or use pca.formula: distinct.",
        "{share:.0%} 的随机试算中保留的主成分个数不同，数据稍有变动即可能使权重突变。请将 pca.components "
        "设为固定个数，或使用 pca.formula: distinct。",
    )
    SMALL_SAMPLE = warning(
        "small_sample",
        "PCA of {p} {p:indicator/indicators} needs at least {least} {least:entity/entities}, and there "
        "{n:is/are} only {n}. Drop overlapping indicators or rank more entities together.",
        "{n} 个对象不足以对 {p} 个指标做主成分分析，至少需要 {least} 个。请删去重叠的指标，"
        "或合并更多对象一起排名。",
    )
    DOMINANT_INDICATOR = warning(
        "dominant_indicator",
        "{indicator} alone accounts for {share:.0%} of the differences in score. If that is not intended, "
        "look for outliers in it, or change the method or the scaling.",
        "{indicator} 造成了 {share:.0%} 的得分差异。若非本意，请检查该指标的异常值，"
        "或更换赋权方法或标准化方法。",
    )
    WEAK_CORRELATION = warning(
        "weak_correlation",
        "{share:.0%} of the pairs of indicators are hardly related (correlation below 0.2), so PCA has "
        "little in common to find. Read the weights as close to arbitrary, and check them against your own "
        "priorities.",
        "{share:.0%} 的指标两两相关系数低于 0.2，主成分分析难以提取共同因素。所得权重近乎任意，"
        "请对照实际的优先级核查。",
    )
    CONSTANT_INDICATOR = warning(
        "constant_indicator",
        "Every ranked entity does equally well on {indicator}, so it has weight 0. "
        "Check the data, or drop it.",
        "所有参与排名的对象在 {indicator} 上表现相同，因此其权重为 0。请检查数据或删去该指标。",
    )
    SIGN_TOSS_UP = warning(
        "sign_toss_up",
        "The sign rule {rule} cannot tell which end of component {component} is the good one, so its "
        "absolute loadings are used. Use pca.sign: auto to treat every component alike.",
        "{rule} 规则无法确定第 {component} 主成分的符号，其系数按绝对值计入。"
        "使用 pca.sign: auto 可统一处理各主成分。",
    )
    MANY_TIES = warning(
        "tied_ranks",
        "{count:,} of {n:,} {n:entity/entities} {count:shares/share} a rank with another. Add a finer "
        "indicator to tell them apart.",
        "{n:,} 个对象中有 {count:,} 个名次并列。请增加区分度更高的指标。",
    )
    COMBINED_ON_FEW = warning(
        "combined_small_sample",
        "Combining methods on {n} {n:entity/entities} for {p} {p:indicator/indicators} adds up their noise "
        "and makes the weights harder to defend. Use one method.",
        "仅有 {n} 个对象、{p} 个指标时，组合多种方法会叠加各自的噪声，权重更难解释。建议只用一种方法。",
    )
    ROTATION_UNUSED = warning(
        "rotation_unused",
        "pca.rotation rotates only the tables: the scores do not come from the rotated factors. For the "
        "composite of factor analysis, as it is worked out from SPSS, set pca.formula: factors. That would "
        "change {count:,} of the {n:,} {n:rank/ranks}. Otherwise remove pca.rotation.",
        "pca.rotation: varimax 只旋转报告中的表格，得分并非来自旋转后的因子。"
        "如需因子分析综合得分，请设置 pca.formula: factors，"
        "{n:,} 个名次中将有 {count:,} 个改变；否则请删去该旋转设置。",
    )
    PUNISHED_BY_FACTORS = warning(
        "negative_weight",
        "The rotated factors give {indicator} the coefficient {coefficient:.3g}, so doing better on it "
        "lowers the score. That is the formula's own doing: say so where you quote the ranks, or use "
        "pca.formula: distinct.",
        "因子综合得分中 {indicator} 的系数为 {coefficient:.3g}，该指标越好得分反而越低。这是该公式本身所致："
        "引用名次时请予说明，或改用 pca.formula: distinct。",
    )
    LEVEL_FACTOR = warning(
        "sign_toss_up",
        "The loadings of factor {factor} sum to 0, so SPSS's rule cannot tell which of its ends is the good "
        "one. It was turned so that its first indicator loads above 0. Check the directions, or use "
        "pca.formula: distinct.",
        "因子 {factor} 的载荷之和为 0，无法按 SPSS 的规则确定符号，已令其第一个指标的载荷为正。"
        "请核对指标方向，或改用 pca.formula: distinct。",
    )
    NOT_COUPLED = warning(
        "coupling_undefined",
        "Coupling needs scores from 0 to 1, so it is not worked out for {count:,} of {n:,} "
        "{n:entity/entities}, whose score in a dimension lies outside that: {names}. {remedy}",
        "耦合协调度要求各维度得分在 0 至 1 之间。"
        "{n:,} 个对象中有 {count:,} 个超出此范围，未予计算：{names}。{remedy}",
    )
    ADVISE_SMALL = note(
        "advice",
        "Recommended: method: entropy with aggregation: topsis, since it takes more than {n} "
        "{n:entity/entities} to estimate how {p} {p:indicator/indicators} correlate.",
        "建议使用 method: entropy 与 aggregation: topsis，因为 {n} 个对象不足以估计 {p} 个指标的相关关系。",
    )
    ADVISE_DUPLICATED = note(
        "advice",
        "Recommended: method: pca with pca.formula: distinct, "
        "under which near-duplicate indicators count once.",
        "建议使用 method: pca 与 pca.formula: distinct，使近乎重复的指标只计一次。",
    )
    ADVISE_UNRELATED = note(
        "advice",
        "Recommended: pca.formula: distinct, since the indicators have too little in common for the "
        "textbook's components to mean much.",
        "建议使用 pca.formula: distinct，因为各指标共性太少，教科书公式的主成分意义不大。",
    )
    DROP_INDICATORS = note(
        "too_many_indicators",
        "With {n} {n:entity/entities}, PCA is reliable for only about {most} {most:indicator/indicators}. "
        "These overlap most with others, so drop them first: {names}.",
        "{n} 个对象大约只能支撑 {most} 个指标。以下指标与其他指标重叠最多，可优先删去：{names}。",
    )
    SINGULAR = note(
        "singular_correlation",
        "KMO and Bartlett's test do not exist here: some indicator is an exact combination of others, "
        "as one always is unless entities outnumber indicators. The ranking is not affected.",
        "无法计算 KMO 和 Bartlett 检验：某个指标恰好是其他指标的线性组合（对象数不多于指标数时必然如此）。"
        "排名不受影响。",
    )
    TEXTBOOK_PUNISHES = note(
        "negative_weight",
        "The textbook formula gives {indicator} the coefficient {coefficient:.3g}, so doing better would "
        "lower the score. Absolute loadings were used; the textbook variant shows the formula's own ranking.",
        "教科书公式给 {indicator} 的系数为 {coefficient:.3g}，该指标越好得分反而越低。已改用载荷绝对值；"
        "“教科书主成分”方案给出该公式本身的排名。",
    )
    TEXTBOOK_NEGLECTS = note(
        "negligible_weight",
        "The textbook formula gives {indicator} {weight:.1%} of the weight, under half an equal share. "
        "Absolute loadings were used; the textbook variant shows the formula's own ranking.",
        "教科书公式给 {indicator} 的权重仅为 {weight:.1%}，不到平均份额的一半。已改用载荷绝对值；"
        "“教科书主成分”方案给出该公式本身的排名。",
    )
    TEXTBOOK_TOSS_UP = note(
        "sign_toss_up",
        "The textbook's sign rule cannot tell which end of component {component} is the good one, so "
        "absolute loadings were used. Nothing needs doing.",
        "教科书规则无法确定第 {component} 主成分的符号，已改用载荷绝对值。无需处理。",
    )
    CAPPED = note(
        "capped",
        "An extreme {indicator} counts as if it were {cap:g} standard {cap:deviation/deviations} from the "
        "mean, and no further. This affects {names}.",
        "以下对象的 {indicator} 仅按偏离均值 {cap:g} 个标准差计分：{names}。",
    )
    REDUNDANT_INDICATORS = note(
        "redundant_indicators",
        "{names} carry much the same information, which therefore counts more than once. "
        "Keep fewer of them, unless that is intended.",
        "{names} 所含信息高度重复，因而被重复计分。若非本意，请只保留其中一部分。",
    )
    SHARED_WEIGHT = note(
        "redundant_indicators",
        "{names} carry much the same information, so they share its weight.",
        "{names} 所含信息高度重复，因此共享同一份权重。",
    )
    LITTLE_OVERLAP = note(
        "weak_correlation",
        "{share:.0%} of the pairs of indicators are hardly related (correlation below 0.2), so the weights "
        "are close to equal. Check that each indicator deserves its share.",
        "{share:.0%} 的指标两两相关系数低于 0.2，因此权重接近相等。请确认每个指标都应占这一份额。",
    )
    LOW_ALPHA = note(
        "low_alpha",
        "The indicators do not measure one thing together (Cronbach's α = {alpha:.2f}), so the score is a "
        "balance of different strengths.",
        "各指标衡量的不是同一件事（Cronbach α = {alpha:.2f}），因此得分是不同方面的折中。",
    )
    MODEST_SAMPLE = note(
        "small_sample",
        "With {n} {n:entity/entities} for {p} {p:indicator/indicators}, there are fewer than five entities "
        "to each, so weights may shift between periods. Quote the rank ranges with the ranks.",
        "对象数（{n}）不足指标数（{p}）的五倍，权重可能随期波动。引用名次时请同时给出名次区间。",
    )
    CLOSE_EIGENVALUES = note(
        "close_eigenvalues",
        "Components {component} and {following} have nearly equal eigenvalues, "
        "so their loadings are unstable. Do not interpret them one by one.",
        "第 {component} 与第 {following} 主成分的特征值几乎相等，载荷不稳定。请勿逐个解释。",
    )
    SOME_TIES = note(
        "tied_ranks",
        "{count:,} {count:entity shares/entities share} a rank with another. Their order in a list means "
        "nothing.",
        "{count:,} 个对象名次并列，它们在列表中的先后没有含义。",
    )
    NOTHING_TO_COUPLE = note(
        "coupling_undefined",
        "Coupling is not worked out, since no indicator of {names} counts in this period.",
        "本期 {names} 没有计入任何指标，因此未计算耦合协调度。",
    )
    COSTS_REFLECTED = note(
        "topsis_costs",
        "TOPSIS turned each negative indicator into max − x before normalizing it (costs: reflect). Hwang "
        "and Yoon normalize the raw values and take the lowest as ideal: for that, set costs: ideal. It "
        "would change {count:,} of the {n:,} {n:rank/ranks}.",
        "TOPSIS 先将逆向指标转为 最大值 − x，再作向量归一化（costs: reflect）。经典做法（Hwang 和 Yoon）"
        "对原始值归一化，并以最小值为正理想解；如需采用，请设置 costs: ideal，"
        "{n:,} 个名次中将有 {count:,} 个改变。",
    )
    COSTS_KEPT = note(
        "topsis_costs",
        "TOPSIS normalized the raw values of each negative indicator, and took the lowest as ideal (costs: "
        "ideal). Turning them into max − x first, as costs: reflect does, would change {count:,} of the "
        "{n:,} {n:rank/ranks}.",
        "TOPSIS 对逆向指标的原始值作向量归一化，并以最小值为正理想解（costs: ideal）。"
        "若先转为 最大值 − x（costs: reflect），{n:,} 个名次中将有 {count:,} 个改变。",
    )


# What to do about scores that cannot be coupled, by their cause.
BEYOND_BASELINE = Words(
    "Their values lie beyond the baseline's. Use baseline: pooled with --refit-baseline, or goalposts.",
    "其数值超出了基准的范围。请使用 baseline: pooled 并加上 --refit-baseline，或设置 goalposts。",
)
BEYOND_BY_METHOD = Words(
    "A negative weight or a geometric mean can do that. Use a sum, under a method such as entropy.",
    "负权重或几何平均可能导致这种情况。请改用加权求和，并采用熵权法等方法。",
)
