"""The findings about how weights were fitted and scores analysed, with their words."""

from enum import Enum

from eigenrank.messages.wording import note, warning
from eigenrank.messages.words import Words


class MethodFinding(Enum):
    """In the order in which they deserve attention."""

    ROTATION_UNUSED = warning(
        "rotation_unused",
        "pca.rotation rotates only the tables: the scores do not come from the rotated factors. For the "
        "composite of factor analysis, as it is worked out from SPSS, set pca.formula: factors. That would "
        "change {count:,} of the {n:,} ranks. Otherwise remove pca.rotation.",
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
        "The loadings of factor {factor} sum to 0, so SPSS's rule cannot sign it. It was signed so that its "
        "first indicator loads above 0. Check the directions, or use pca.formula: distinct.",
        "因子 {factor} 的载荷之和为 0，无法按 SPSS 的规则确定符号，已令其第一个指标的载荷为正。"
        "请核对指标方向，或改用 pca.formula: distinct。",
    )
    NOT_COUPLED = warning(
        "coupling_undefined",
        "Coupling needs scores from 0 to 1, so it is not worked out for {count:,} of {n:,} entities, which "
        "have one outside: {names}. {remedy}",
        "耦合协调度要求各维度得分在 0 至 1 之间。"
        "{n:,} 个对象中有 {count:,} 个超出此范围，未予计算：{names}。{remedy}",
    )
    NOTHING_TO_COUPLE = note(
        "coupling_undefined",
        "Coupling is not worked out, since no indicator of {names} counts in this period.",
        "本期 {names} 没有计入任何指标，因此未计算耦合协调度。",
    )
    COSTS_REFLECTED = note(
        "topsis_costs",
        "TOPSIS turned each negative indicator into max − x before the norm (costs: reflect). Hwang and "
        "Yoon norm the raw values and take the lowest as ideal: for that, set costs: ideal. It would change "
        "{count:,} of the {n:,} ranks.",
        "TOPSIS 先将逆向指标转为 最大值 − x，再作向量归一化（costs: reflect）。经典做法（Hwang 和 Yoon）"
        "对原始值归一化，并以最小值为正理想解；如需采用，请设置 costs: ideal，"
        "{n:,} 个名次中将有 {count:,} 个改变。",
    )
    COSTS_KEPT = note(
        "topsis_costs",
        "TOPSIS normed the raw values of each negative indicator, and took the lowest as ideal (costs: "
        "ideal). Turning them into max − x first, as costs: reflect does, would change {count:,} of the "
        "{n:,} ranks.",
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
