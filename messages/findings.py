"""The findings about a period's data and entities, with their words."""

from enum import Enum

from eigenrank.messages.method_findings import MethodFinding
from eigenrank.messages.wording import note, warning
from eigenrank.messages.words import Words


class Finding(Enum):
    """The kinds of finding about data and entities, in the order in which they deserve attention."""

    SUSPECT_TYPO = warning(
        "suspect_typo",
        "{entity}: {indicator} is {value:.10g}, far from the others; {corrected:.10g} would be ordinary. "
        "Check the source for a slipped decimal. List the right value under corrections, or this one "
        "under accept.",
        "{entity}：{indicator} 为 {value:.10g}，远离其他对象；若为 {corrected:.10g} 则属正常。"
        "请核对小数点是否有误：正确的数值请列入 corrections；如确属实，请列入 accept。",
    )
    REVERSED = warning(
        "reversed_direction",
        "{indicator} goes against the other indicators: entities that do well on them tend to do badly on "
        "it (correlation {correlation:.2f}), so it offsets them in the score. That is usual for a price "
        "against quality. If its direction, {direction}, is what you mean, confirm it with trade_off: true.",
        "{indicator} 与其他指标此消彼长：其他指标表现好的对象，在该指标上往往较差（相关系数 "
        "{correlation:.2f}），二者在得分中相互抵消。价格与质量之间常有这种情况。"
        "若其方向（{direction}）设置无误，请用 trade_off: true 确认。",
    )
    FAILED_EXPECTATION = warning(
        "failed_expectation",
        "{outcome} Check the data, or change the rule.",
        "数据校验未通过：{outcome} 请检查数据或修改规则。",
    )
    UNKNOWN_ENTITY = warning(
        "unknown_entity",
        '"{entity}" is listed under {key} but is nowhere in the source.{hint} Correct or remove the entry.',
        "{key} 中列出的“{entity}”在数据源中不存在。{hint}请更正或删除该项。",
    )
    UNDECIDED_ROWS = warning(
        "undecided_rows",
        "{count:,} {count:row is/rows are} left out, because the condition under where needs a cell that is "
        "empty. To keep such rows, write coalesce(CONDITION, true); to confirm this, coalesce(CONDITION, "
        "false).",
        "有 {count:,} 行因 where 所需的单元格为空而未被采用。"
        "如需保留，请写 coalesce(条件, true)；如确应排除，请写 coalesce(条件, false)。",
    )
    ABSENT_ENTITY = warning(
        "unknown_entity",
        '"{entity}" is listed under {key} for {period}, in which it has no row. Correct or remove the entry.',
        "{key} 中为 {period} 列出了“{entity}”，但该期没有其数据。请更正或删除该项。",
    )
    UNKNOWN_PERIOD = warning(
        "idle_entry",
        "An entry under {key} is for {period}, which the source does not have. Correct or remove it.",
        "{key} 中有一项针对 {period}，而数据源没有该期。请更正或删除该项。",
    )
    UNKNOWN_VALUE = warning(
        "idle_entry",
        "An entry under accept is for the value {value:.10g}, which no entity has. Correct or remove it.",
        "accept 中有一项针对数值 {value:.10g}，而没有任何对象取该值。请更正或删除该项。",
    )
    IDLE_ADJUSTMENT = warning(
        "idle_entry",
        "{entity} is not ranked, so its adjustment has no effect: {reason}",
        "{entity} 未参与排名，因此对其的调整不起作用：{reason}",
    )
    RELATIVE_GRADES = warning(
        "relative_grades",
        "Grades go by the score of 60 to 100, which depends on the other entities: the best always has 100. "
        "This spec gives absolute points, so to grade on those, write by: points under grades.",
        "等级按百分制得分（60–100）划分，该得分取决于其他对象：最优者总是 100 分。本配置可给出绝对考核分，"
        "如需按其划分，请在 grades 中写 by: points。",
    )
    SPELLINGS_MERGED = warning(
        "name_spellings",
        '"{name}" is also written {others}, and these are read as one. If they are different, set '
        "entity.exact: true.",
        "“{name}”另有写法 {others}，已视为同一名称。若确属不同，请设置 entity.exact: true。",
    )
    SPELLINGS_APART = warning(
        "name_spellings",
        '"{name}" and {others} differ only in case, spaces or encoding, but have rows of their own in one '
        "period, so they are kept apart. Remove a duplicate, or set entity.exact: true.",
        "“{name}”与 {others} 仅大小写、空格或编码不同，但在同一期各有数据，因此分别处理。请删除重复行，"
        "或设置 entity.exact: true。",
    )
    UNFINISHED = warning(
        "unfinished_period",
        "{period} had not ended when it was evaluated. Evaluate it again once it has.",
        "评价时 {period} 尚未结束。请在结束后重新评价。",
    )
    PARTIAL = warning(
        "partial_period",
        "The source has only a part of {period}: its dates run from {first} to {last}. "
        "Do not compare its totals with those of whole periods.",
        "数据源只包含 {period} 的一部分：日期从 {first} 至 {last}。其合计不宜与完整期间相比。",
    )
    LEFT_PARTIAL = warning(
        "partial_period",
        "{period} was left out, since its dates run only from {first} to {last}. "
        "Load the rest, or name the period to evaluate it anyway.",
        "{period} 的日期仅从 {first} 至 {last}，未予评价。请补齐数据，或指明该期间以强制评价。",
    )
    THIN_PERIOD = warning(
        "partial_period",
        "{period} has hardly any rows in {thin} of the {parts} {parts:stretch/stretches} that it is made "
        "of. Do not compare its totals with those of whole periods.",
        "{period} 的 {parts} 个时段中有 {thin} 个几乎没有数据。其合计不宜与完整期间相比。",
    )
    UNEVEN_TOTAL = warning(
        "uneven_total",
        "{entity}: {indicator} is a sum of {rows_behind:,} source {rows_behind:row/rows}, where most have "
        "{usual:,}. Remove repeated rows, and add absent ones, with 0 if nothing happened; or set min_rows "
        "to the fewest rows that you accept.",
        "{entity}：{indicator} 由 {rows_behind:,} 行源数据合计而得，而多数对象为 {usual:,} 行。"
        "请删除重复行、补齐缺失行（未发生则填 0），或将 min_rows 设为可接受的行数。",
    )
    FEW_ENTITIES = warning(
        "few_entities",
        "This period has {n:,} {n:entity/entities}, and {previous} had {before:,}. Check that all of the "
        "data has arrived.",
        "本期有 {n:,} 个对象，而 {previous} 有 {before:,} 个。请确认数据已全部到齐。",
    )
    IGNORED_COLUMNS = warning(
        "ignored_columns",
        "These columns of numbers were left out, since their headers do not fit the layout: {columns}. "
        "Correct the headers, or list them under layout.skip.",
        "以下数值列的表头与 layout 不符，未予读取：{columns}。请更正表头，或将其列入 layout.skip。",
    )
    TOTAL_ROW = warning(
        "total_row",
        '"{entity}" is not ranked: its name or its values show it to be a summary. To rank it, list it under '
        "accept; to confirm this, under summaries.",
        "“{entity}”未参与排名：从名称或数值看，它是合计或汇总行。如需参与排名，请列入 accept；"
        "如确认无误，请列入 summaries。",
    )
    SUM_OVER_GAPS = warning(
        "gaps_in_rows",
        "{indicator} is empty in {count:,} source {count:row/rows}, so it has no sum for {entities:,} "
        "{entities:entity/entities}. {entity} has the most gaps: {gaps:,} of {rows:,} {rows:row/rows}. Fill "
        "them in, with 0 if that is what they mean.",
        "{indicator} 有 {count:,} 行源数据为空，因此 {entities:,} 个对象的合计按缺失处理；"
        "{entity} 最多（{rows:,} 行中有 {gaps:,} 行）。请补齐；若表示零，请填 0。",
    )
    ROWS_LEFT_OUT = warning(
        "gaps_in_rows",
        "{indicator} leaves out {count:,} source {count:row/rows} with an empty cell, from {entities:,} "
        "{entities:entity/entities}. {entity} loses the most: {gaps:,} of {rows:,} {rows:row/rows}. Check "
        "that the other rows are typical.",
        "{indicator} 未计入 {entities:,} 个对象的 {count:,} 行不完整数据；"
        "{entity} 最多（{rows:,} 行中有 {gaps:,} 行）。请确认其余各行具有代表性。",
    )
    THIN_SAMPLE = warning(
        "thin_sample",
        "{entity} is ranked on only {rows_behind:,} source {rows_behind:row/rows}, where the average is "
        "{usual:,.0f}. Its rank range is wider for that. To leave such entities unranked, set min_rows.",
        "{entity} 仅凭 {rows_behind:,} 行源数据参与排名，而各对象平均有 {usual:,.0f} 行。"
        "其名次区间已相应加宽；设置 min_rows 可使此类对象不参与排名。",
    )
    NO_BASELINE = warning(
        "no_baseline",
        "This group is not in the baseline, so it is scored on its own, and its scores cannot be compared "
        "across periods. Refit the baseline to bring it in.",
        "基准中没有本组，因此本组单独计分，得分不能跨期比较。重新拟合基准可将其纳入。",
    )
    BASELINE_KEPT = warning(
        "baseline_kept",
        "This period has been corrected since the baseline was fitted, and the baseline was kept. Its "
        "weights and scales take no account of the correction.",
        "本期数值在基准拟合之后有所更正，而基准保持不变：权重与尺度未反映此项更正。",
    )
    TOO_FEW = warning(
        "too_few",
        "Only {n} {n:entity/entities} of this group can be ranked, and a ranking needs 3. Merge it with "
        "another group.",
        "本组只有 {n} 个对象可参与排名，而排名至少需要 3 个。请与其他组合并。",
    )
    INCOMPLETE = warning(
        "incomplete",
        "{entity} is not ranked: it has no value for {lacking}. "
        "Supply it, or choose a treatment under missing.",
        "{entity} 未参与排名：缺少 {lacking} 的数值。请补齐，或在 missing 中选择处理方式。",
    )
    UNFILLED = warning(
        "incomplete",
        "{entity} is not ranked: it has no value for {lacking}, and none can be filled in. Supply it.",
        "{entity} 未参与排名：缺少 {lacking} 的数值，且无法填补。请补齐。",
    )
    GATED = warning(
        "gated",
        "{entity} is not ranked: {indicator} is {value:.10g}, and its gate requires {bound}.",
        "{entity} 未参与排名：{indicator} 为 {value:.10g}，而门槛要求{bound}。",
    )
    LOW_VOLUME = warning(
        "low_volume",
        "{entity} is not ranked: min_rows asks for {least:,} source {least:row/rows}, and it has "
        "{rows_behind:,}.",
        "{entity} 未参与排名：只有 {rows_behind:,} 行源数据，而 min_rows 为 {least:,}。",
    )
    EXCLUDED_OUTLIER = warning(
        "excluded",
        "{entity} is not ranked: it is an outlier. To rank it, list it under accept.",
        "{entity} 未参与排名：属于异常值。如需参与排名，请列入 accept。",
    )
    MAHALANOBIS_OUTLIER = warning(
        "mahalanobis_outlier",
        "{entity} has an unusual combination of values (distance {distance:.1f}, limit {cutoff:.1f}), "
        "mainly in {causes}. Check them. The variant without outliers shows how much they move the ranking.",
        "{entity} 的数值组合异常（马氏距离 {distance:.1f}，界限 {cutoff:.1f}），主要来自 {causes}。请核对；"
        "“剔除异常值”方案显示其对排名的影响。",
    )
    BOXPLOT_OUTLIER = warning(
        "boxplot_outlier",
        "{entity}: {indicator} is {value:.10g}, while the middle half of the entities lie from {q1:.4g} to "
        "{q3:.4g}. Check it.{advice}",
        "{entity}：{indicator} 为 {value:.10g}，而中间一半的对象在 {q1:.4g} 至 {q3:.4g} 之间。请核对。"
        "{advice}",
    )
    METHOD_CHANGED = note(
        "method_changed",
        "The indicators or the method differ from the preceding period's, so no change of rank or score is "
        "shown. Backfill both under one spec to compare them.",
        "本期的指标或方法与上期不同，因此不显示名次和得分的变动。用同一配置回填两期即可比较。",
    )
    LEFT_UNFINISHED = note(
        "unfinished_period",
        "Left out because not yet ended: {periods}. Name a period to evaluate it anyway.",
        "以下期间尚未结束，未予评价：{periods}。指明期间即可强制评价。",
    )
    SKIPPED_PERIODS = note(
        "skipped_periods",
        "Left out, as period.skip says: {periods}.",
        "按 period.skip 的设置，未予评价：{periods}。",
    )
    IGNORED_ROWS = note(
        "ignored_rows",
        "These rows of the file were left out as units, headings, notes or totals: {rows}.",
        "文件中的以下各行被视为单位、小标题、注释或合计，未予读取：{rows}。",
    )
    BASELINE = note(
        "baseline",
        "The weights and scales are those of {periods}, so scores can be compared across periods, and may "
        "lie outside 60–100.",
        "本期沿用 {periods} 的权重和尺度计分，因此得分可跨期比较，并可能超出 60–100。",
    )
    OUTSIDE_THE_POOL = note(
        "baseline",
        "The weights and scales are those of {periods}, so scores can be compared across periods, and may "
        "lie outside 60–100. This period is not among them. To pool it too once it is whole, which changes "
        "every period's scores, run with --refit-baseline.",
        "本期沿用 {periods} 的权重和尺度计分，因此得分可跨期比较，并可能超出 60–100。本期数据未参与拟合；"
        "数据完整后如需并入（各期得分都会改变），请运行时加上 --refit-baseline。",
    )
    IN_THE_TAIL = note(
        "boxplot_outlier",
        "{entity}: {indicator} is {value:.10g}, while the middle half of the entities lie from {q1:.4g} to "
        "{q3:.4g}. Other values come close to it, so it may well be real.{advice}",
        "{entity}：{indicator} 为 {value:.10g}，而中间一半的对象在 {q1:.4g} 至 {q3:.4g} 之间。"
        "另有数值与之接近，很可能属实。{advice}",
    )
    AT_THE_EDGE = note(
        "mahalanobis_outlier",
        "{entity} has an unusual combination of values (distance {distance:.1f}, limit {cutoff:.1f}), "
        "mainly in {causes}. Others are nearly as unusual.",
        "{entity} 的数值组合不常见（马氏距离 {distance:.1f}，界限 {cutoff:.1f}），主要来自 {causes}。"
        "另有对象与之接近。",
    )
    IMPUTED = note(
        "imputed",
        "{entity}: {indicator} was missing and is scored as {value:.10g}, {origin}. Supply it if you can.",
        "{entity}：{indicator} 缺失，按 {value:.10g} 计分，即{origin}。如有可能请补齐。",
    )
    WINSORIZED = note(
        "winsorized",
        "{entity}: {indicator} is {value:.10g} and is scored as {fence:.10g}, the limit beyond which a "
        "value counts as an outlier. Use outliers: flag to score it in full.",
        "{entity}：{indicator} 为 {value:.10g}，按异常值界限 {fence:.10g} 计分。使用 outliers: flag "
        "可按原值计分。",
    )
    SKEW_WINSORIZED = note(
        "winsorized",
        "{entity}: {indicator} is {value:.10g} and is scored as {fence:.10g}, so that a few extreme values "
        "do not dominate. Use skew: keep to score it in full.",
        "{entity}：{indicator} 为 {value:.10g}，为避免少数极端值左右结果，按 {fence:.10g} 计分。使用 skew: "
        "keep 可按原值计分。",
    )
    BOUNDED = note(
        "winsorized",
        "{entity}: {indicator} is {value:.10g} and is scored as {fence:.10g}, the bound that the spec sets.",
        "{entity}：{indicator} 为 {value:.10g}，按配置设定的界限 {fence:.10g} 计分。",
    )
    SKEW_LOGGED = note(
        "logged",
        "{indicator} is still very skewed after its five most extreme values are limited, so it is scored "
        "as ln(value − {origin:.6g}). Use skew: keep to score it as it is.",
        "{indicator} 偏度过大，缩尾五个值仍不足，因此按 ln(数值 − {origin:.6g}) 计分。"
        "使用 skew: keep 可按原值计分。",
    )
    EXCLUDED = note(
        "excluded",
        "{entity} is not ranked, as the spec says: {reason}",
        "按照配置，{entity} 未参与排名：{reason}",
    )
    LIKE_NAMES = note(
        "similar_names",
        '"{first}" and "{second}" are nearly the same name, and are ranked apart. If they are one entity, '
        "write aliases: {lines}",
        "“{first}”与“{second}”名称十分相近，现按两个对象处理。若为同一对象，请写入 aliases: {lines}",
    )
    NOT_WHOLE = note(
        "not_whole",
        "The verdict cannot be stable, since the source seems to have only a part of this period. If "
        "{period} is whole after all, list the period under accept.",
        "数据源似乎只包含本期的一部分，因此结论不会是“稳健”。若 {period} 确已完整，请将该期列入 accept。",
    )
    LISTED_SUMMARY = note(
        "total_row",
        '"{entity}" is not ranked, since the spec lists it as a summary.',
        "按照配置，“{entity}”是汇总行，未参与排名。",
    )
    CORRECTED = note(
        "corrected",
        "{entity}: {indicator} is corrected from {before} to {after}: {reason}",
        "{entity}：{indicator} 已由 {before} 更正为 {after}：{reason}",
    )
    GIVEN_POINTS = note(
        "adjusted",
        "{entity} is given {points:+.10g} {points:point/points}: {reason}",
        "{entity} 的得分调整 {points:+.10g} 分：{reason}",
    )
    GIVEN_GRADE = note(
        "adjusted",
        "{entity} is given grade {grade}, whatever its rank: {reason}",
        "{entity} 直接评定为等级 {grade}，不论名次：{reason}",
    )
    COLUMN_RESCALED = note(
        "corrected",
        "Every value of {indicator} is multiplied by {times:.10g}: {reason}",
        "{indicator} 的全部数值已乘以 {times:.10g}：{reason}",
    )
    COLUMN_TAKEN = note(
        "corrected",
        "Every value of {indicator} is taken from the source's {other}: {reason}",
        "{indicator} 的全部数值改取自数据源的 {other}：{reason}",
    )
    ACCEPTED_FOR_ALL = note(
        "accepted",
        "{subject} is accepted as real: {reason}",
        "{subject} 已确认属实：{reason}",
    )
    ACCEPTED = note(
        "accepted",
        "{entity}: the unusual {indicator} is accepted as real: {reason}",
        "{entity}：{indicator} 的异常值已确认属实：{reason}",
    )
    MAHALANOBIS_UNJUDGED = note(
        "mahalanobis_not_judged",
        "No check for unusual combinations of values was made. With {p} {p:indicator/indicators} it takes "
        "{least} {least:entity/entities} without gaps, and there {n:is/are} {n}. Look through the values "
        "yourself.",
        "只有 {n} 个数据完整的对象，无法对 {p} 个指标判断数值组合是否异常，至少需要 {least} 个。请人工核对。",
    )


CODES = list(dict.fromkeys(finding.value.code for finding in (*Finding, *MethodFinding)))


# Phrases that fill the fields of those messages.
AT_LEAST = Words("at least {bound:.10g}", "不低于 {bound:.10g}")
AT_MOST = Words("at most {bound:.10g}", "不高于 {bound:.10g}")
EARLIER_VALUE = Words("its value in {period}", "其 {period} 的数值")
AVERAGES = {"mean": Words("mean", "均值"), "median": Words("median", "中位数")}
AVERAGE_OF_OTHERS = Words("the {average} of the others", "其他对象的{average}")
AVERAGE_OF_PEERS = Words("the {average} of the others with the same {by}", "{by} 相同的其他对象的{average}")
INTERPOLATED = Words("interpolated between {period} and {later}", "{period} 与 {later} 之间的插值")
WINSORIZING_HELPS = Words(
    " To limit its effect, set outliers: winsorize.", "outliers: winsorize 可限制其影响。"
)
NO_VALUE = Words("no value", "空值")
NOTHING = Words("", "")
