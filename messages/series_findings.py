"""The findings about time-ordered data, with their words."""

from enum import Enum

from eigenrank.messages.wording import note, warning
from eigenrank.messages.words import Words

A_WEEK = Words(", or {count:,g} a week", "，即每周 {count:,g} 次")


class SeriesFinding(Enum):
    """The findings about time-ordered data, the most urgent first. {indicator} is the variable."""

    DEAD = warning(
        "dead_sensor",
        "{indicator} has had no reading since {first}. The other variables are scored without it. "
        "Repair the sensor.",
        "{indicator} 自 {first} 起没有读数，其余变量仍照常计分。请修复该传感器。",
    )
    UNSCORED = warning(
        "unscored_rows",
        "{count:,} {count:row/rows}, the first at {first}, {count:has/have} no measurement at all, and "
        "cannot be scored. If the plant was stopped, say so under running.",
        "自 {first} 起有 {count:,} 行没有任何测量值，无法计分。若当时已停机，请在 running 中说明。",
    )
    UNLAGGED = warning(
        "rows_without_lags",
        "{count:,} {count:row/rows} cannot be scored, since earlier rows are absent. If readings now come "
        "less often, train on a stretch at the new rate, or set lags: 0.",
        "{count:,} 行因缺少此前的数据而无法计分。"
        "若采样频率已降低，请改用新频率下的区间训练，或设置 lags: 0。",
    )
    HIGH_LIMIT = warning(
        "upsets_in_training",
        "Small faults may go unseen: upsets in training put the limit of the alarm statistic at "
        "{times:.0f} times its usual value. The roughest variables are {names}. "
        "Label the upsets, or train around them.",
        "此监测模型难以发现较小的故障：训练期间的扰动使控制限高达统计量常值的 {times:.0f} 倍。"
        "波动最剧烈的变量为 {names}。请为扰动加上标签，或在训练区间中避开它们。",
    )
    UNSTEADY = warning(
        "unsteady_training",
        "The training is too unsteady to promise {rate:.2%} false alarms: its last quarter had {share:.1%}, "
        "mainly from {names}. Train for longer, or on every season and mode.",
        "训练数据不够平稳，无法保证 {rate:.2%} 的误报率：其最后四分之一的误报率为 {share:.1%}，"
        "主要来自 {names}。请延长训练区间，使其涵盖各个季节与工况。",
    )
    OUTDATED_MODEL = warning(
        "outdated_model",
        "Model {version} was fitted by release 0.1.0, whose limits miss slow drift, and the source no longer "
        "has its training rows. Move train to a stretch that the source has.",
        "模型 {version} 由 0.1.0 版拟合，其控制限会漏检缓慢漂移，且数据源中已无其训练数据。"
        "请将 train 改为数据源现有的区间。",
    )
    TRAINING_FAULT = warning(
        "fault_in_training",
        "{count:,} training {count:row/rows} from {first} to {last} {count:is/are} far from the rest in "
        "{names}, and {count:is/are} learnt as normal. If they were a fault, train around them, or mark "
        "them under labels.",
        "{first} 至 {last} 的 {count:,} 行训练数据在 {names} 上明显偏离，仍按正常工况学习。"
        "若实为故障，请在 train 中避开，或在 labels 中标注。",
    )
    PLACEHOLDER = warning(
        "placeholder_value",
        "{indicator} reads {value:.10g}, far from its other values, in {count:,} training {count:row/rows}. "
        "They were left out, and such rows raise alarms. If it means no reading, leave those cells empty.",
        "{indicator} 有 {count:,} 行训练数据读数为 {value:.10g}，远离其他数值，已被剔除；此类数据会触发报警。"
        "若它表示无读数，请将单元格留空。",
    )
    DRIFT_FOLLOWED = warning(
        "drift_in_training",
        "{indicator} wanders during training, so a slow move is seen only beyond {step:.3g}, which is "
        "{times:,.0f} standard {times:deviation/deviations}. If it follows a cycle, train on several. To "
        "hold it to 4 deviations, set drift: alarm.",
        "{indicator} 在训练期间持续漂移，缓慢变化须超过 {step:.3g}（{times:,.0f} 个标准差）才会报警。"
        "若其呈周期变化，请以多个周期训练；若要以 4 个标准差为限，请设置 drift: alarm。",
    )
    DRIFT_WATCHED = warning(
        "drift_in_training",
        "{indicator} wanders during training, so expect alarms as it goes on. "
        "To allow for that, set drift: follow.",
        "{indicator} 在训练期间持续漂移，继续漂移将会报警。若要容许这种漂移，请设置 drift: follow。",
    )
    STUCK = warning(
        "stuck_sensor",
        "{indicator} reads {value:.10g} for {count:,} {count:row/rows} from {first}. Check the sensor.",
        "{indicator} 自 {first} 起连续 {count:,} 行读数均为 {value:.10g}。请检查传感器。",
    )
    CONSTANT = note(
        "constant_variable",
        "{indicator} is constant in training, so any other value raises an alarm in its name.",
        "{indicator} 在训练期间为常数，出现任何其他值都会以其名义报警。",
    )
    MOSTLY_EMPTY = warning(
        "mostly_empty",
        "{indicator} lacks too many readings in training, so it is not watched. "
        "Train on a stretch that has them.",
        "{indicator} 在训练期间缺失过多，未被监测。请改用其有读数的区间训练。",
    )
    NO_STATE = warning(
        "not_watched",
        "{indicator} is no measurement, and its values are too many or too fleeting for states such as on "
        "and off, so it is not watched. If it should be numbers, correct its cells.",
        "{indicator} 不是测量值，其取值过多或不再重现，也不能视为开、关之类的状态，因此未被监测。"
        "若应为数值，请更正其单元格。",
    )
    COUNTER = warning(
        "not_watched",
        "{indicator} only ever rises, as a total does, so it is not watched. Watch its rate in its place.",
        "{indicator} 只增不减，属于累计量，未被监测。请改为监测其变化率。",
    )
    WATCHED_COUNTER = warning(
        "only_rises",
        "{indicator} only ever rises in training. If it is a running total, it will soon raise a drift "
        "alarm: take it out of variables, and watch its rate.",
        "{indicator} 在训练期间只增不减。若为累计量，不久将触发漂移报警：请将其移出 variables，"
        "改为监测其变化率。",
    )
    SHORT_SERIES = warning(
        "constant_variable",
        "{indicator} is constant or has under {least} {least:value/values}, so it is left out.",
        "{indicator} 为常数或不足 {least} 个数值，已被排除。",
    )
    CONSTANT_MOVED = warning(
        "constant_variable_moved",
        "{indicator} was constant in training, and reads {value} at {first}, which raises an alarm. "
        "If that is normal, acknowledge its episode as normal.",
        "{indicator} 在训练期间为常数，但在 {first} 读数为 {value}，因此报警。"
        "若属正常，请将该事件确认为正常。",
    )
    NEW_STATE = warning(
        "new_state",
        '{indicator} reads "{value}" at {first}, as it never did in training, which raises an alarm. '
        "If that is normal, acknowledge its episode as normal.",
        "{indicator} 在 {first} 的取值“{value}”从未在训练中出现，因此报警。若属正常，请将该事件确认为正常。",
    )
    ROUNDED = warning(
        "resolution_changed",
        "{indicator} now comes in steps of {grid:.3g}, coarser than in training. That is allowed for, so its "
        "smallest faults are no longer seen. Check how it is stored.",
        "{indicator} 现以 {grid:.3g} 为步长，比训练时更粗。计分已作相应放宽，其最小的故障不再可见。"
        "请检查其存储精度。",
    )
    SHIFT_LEARNT = warning(
        "shift_learnt",
        "Alarms lasted the whole window from {first} to {last}, so retraining took it as the new normal. "
        "If it was a fault, label it, and score again from its start.",
        "{first} 至 {last} 的整个窗口持续报警，重新训练已将其视为新的常态。若实为故障，请加上标签，"
        "并从其起点重新计分。",
    )
    TEXT = warning(
        "text_in_numbers",
        '{indicator} has text such as "{text:.40}" in {count:,} {count:row/rows}, which '
        "{count:counts as a gap/count as gaps}.",
        "{indicator} 有 {count:,} 行为“{text:.40}”之类的文本，已按缺失处理。",
    )
    DUPLICATES = warning(
        "duplicate_times",
        "{count:,} {count:row/rows}, from {first} on, {count:repeats/repeat} a time, and the values were "
        "averaged. If the clocks went back, set timezone.",
        "自 {first} 起有 {count:,} 行时间重复，其数值已取平均。若因夏令时回拨所致，请设置 timezone。",
    )
    LITTLE_TRAINING = warning(
        "little_training",
        "{count:,} training {count:row is/rows are} too few to promise a false-alarm rate. Train on "
        "{least:,} or more, spread over the plant's usual changes.",
        "{count:,} 行训练数据太少，无法保证误报率。请至少使用 {least:,} 行，并涵盖常见的工况变化。",
    )
    THEORY = warning(
        "theory_limits",
        "Limits from theory assume independent normal rows and a known model. "
        "On real plants they give many times the false alarms asked for. Use limits: cross_validated.",
        "理论控制限假定各行独立、正态且模型已知，实际误报率往往高出设定值许多倍。"
        "建议使用 limits: cross_validated。",
    )
    RETRAINING_HELD = warning(
        "retraining_held",
        "Retraining was skipped {count:,} {count:time/times} from {first} on, as half of its window had "
        "alarms, a sensor was out, or it had too few rows. Alarms that last a whole window become the new "
        "normal.",
        "自 {first} 起有 {count:,} 次未重新训练，因窗口内过半报警、传感器失效或数据过少。"
        "报警持续满一个窗口后将视为新的常态。",
    )
    SHORT_WINDOW = warning(
        "short_window",
        "The retraining window holds {cycles:.1f} cycles of the process. Make it 5 to 10.",
        "重新训练的窗口仅含 {cycles:.1f} 个过程周期，建议取 5 至 10 个。",
    )
    NO_FACTOR = warning(
        "no_factor",
        "The series have no common factor: their first component holds {share:.1%} of the variance, and "
        "that of unrelated series can hold {chance:.1%} by chance. Add related series or more rows, or set "
        "lags if some follow others with a delay.",
        "各序列没有共同因子：第一主成分解释了 {share:.1%} 的方差，而互不相关的序列仅凭偶然即可达到 "
        "{chance:.1%}。请加入相关的序列或更多数据；若序列之间存在时滞，请设置 lags。",
    )
    NOT_STATIONARY = warning(
        "not_stationary",
        "{indicator} may not be stationary after {transform} (p = {p:.2f}), "
        "so it could make a spurious factor. Choose another transform.",
        "{indicator} 经 {transform} 后仍可能不平稳（p = {p:.2f}），可能产生伪因子。请改用其他 transform。",
    )
    SCALING = note(
        "scaling_matters",
        "The leading loadings differ between z-scores and robust scaling (cosine {cosine:.2f}), "
        "so some variables have spikes or few distinct values. T² and SPE depend on the choice.",
        "Z 分数与稳健标准化所得的首要载荷不同（余弦 {cosine:.2f}），说明部分变量有尖峰或取值很少。"
        "T² 与 SPE 会受此选择影响。",
    )
    SPIKES = note(
        "spikes_in_training",
        "{count:,} training {count:row/rows}, from {first} on, {count:is/are} far from what the others "
        "expect, and {count:was/were} left out.",
        "自 {first} 起有 {count:,} 行训练数据远离预期，已被剔除。",
    )
    UNEVEN = note(
        "uneven_sampling",
        "{share:.0%} of the steps differ from the usual {step} by over a half, and {breaks:,} "
        "{breaks:is a long gap/are long gaps}. Lags count rows, and none spans a long gap. Resample if that "
        "is wrong.",
        "{share:.0%} 的采样间隔与常规间隔 {step} 相差一半以上，其中 {breaks:,} 处为长间断。滞后按行计，"
        "且不跨越长间断。如不合适，请先重采样。",
    )
    UNSORTED = note(
        "unsorted_times",
        "The rows were not in time order, and were sorted.",
        "数据未按时间排序，已自动排序。",
    )
    REHEARSED = note(
        "checked_false_alarms",
        "Fitted on the first three quarters of its training, it alarmed on {share:.1%} of the last {rows:,} "
        "{rows:row/rows}, against {rate:.2%} asked for. Episodes: {episodes:,}{weekly}.",
        "以前四分之三的训练数据拟合后，其余 {rows:,} 行中有 {share:.1%} 报警（设定值 {rate:.2%}），共 "
        "{episodes:,} 次事件{weekly}。",
    )
    STATES = note(
        "state_variables",
        "These are states, which help to predict the measurements, and whose switching is no alarm: {names}.",
        "以下变量为状态量，用于预测测量值，其切换不会报警：{names}。",
    )
    GAPS = note(
        "sensor_gaps",
        "{indicator} has long gaps, of {count:,} {count:row/rows} in all, which {count:was/were} scored "
        "without it.",
        "{indicator} 有较长的缺失，共 {count:,} 行，这些行未使用该变量计分。",
    )
    RAGGED = note(
        "ragged_panel",
        "{share:.1%} of the values are absent, most of them in {names}, and were estimated from the factors.",
        "{share:.1%} 的数值缺失，主要在 {names}，已按因子估计。",
    )
    SEASONAL = note(
        "seasons_removed",
        "These follow the seasons, so each month's or quarter's mean was taken out: {names}.",
        "以下序列有季节性，已减去各月或各季度的均值：{names}。",
    )
    ONE_KIND = note(
        "one_kind",
        "These move together in level and in change, so they get one transform, {transform}: {names}.",
        "以下序列的水平与变化均同向变动，因此采用同一变换（{transform}）：{names}。",
    )
    MISSPELT_SERIES = warning(
        "misspelt_series",
        'transform_table lacks {indicator}, so its transform is chosen by tests. If "{name}" means it, '
        "correct that.",
        "transform_table 中没有 {indicator}，其变换由检验选定。如果“{name}”指的就是它，请更正。",
    )
    SPARSE_SERIES = warning(
        "lower_frequency",
        "{indicator} has a value only every {rows:g} {rows:row/rows}, which would give it a false lead, so "
        "it is left out. Bring all series to one frequency.",
        "{indicator} 每 {rows:g} 行才有一个数值，会产生虚假的领先关系，已被排除。请统一各序列的频率。",
    )
    THIN_ROWS = note(
        "rows_left_out",
        "{count:,} {count:row/rows}, between {first} and {last}, {count:has/have} too few series or lags, "
        "and {count:gets/get} no factors.",
        "{first} 至 {last} 之间有 {count:,} 行的序列或滞后不足，未计算因子。",
    )
    EXTREMES = note(
        "extreme_values",
        "{count:,} {count:value lies/values lie} over ten interquartile ranges from the median, and "
        "{count:counts/count} as absent: in {names}.",
        "{count:,} 个数值偏离中位数十个四分位距以上，已按缺失处理，涉及 {names}。",
    )
    LAGS = note(
        "lags",
        "Lags: {lags}. Of 0 to {most}, BIC suggests {bic}, and AIC {aic}. "
        "The lag_choice view has the evidence.",
        "滞后阶数：{lags}。在 0 至 {most} 阶中，BIC 建议 {bic}，AIC 建议 {aic}。依据见 lag_choice 视图。",
    )
    LAGS_UNTRIED = note(
        "lags",
        "Lags: {lags}. The rows are too few for so many variables to compare numbers of lags.",
        "滞后阶数：{lags}。相对于变量个数，行数太少，无法比较不同的滞后阶数。",
    )
    RESCORED = note(
        "rescored",
        "The row of {first} came late or was corrected or deleted, "
        "so everything from it on was scored again.",
        "{first} 的数据迟到、已更正或已删除，因此自该时刻起已重新计分。",
    )
    NEW_MODEL = note(
        "new_model",
        "The spec, the training rows or the method have changed, so model {version} scores from here on. "
        "To score earlier rows with it too, add --from TIME to eigenrank monitor.",
        "配置、训练数据或算法已变化，此后由模型 {version} 计分。"
        "若要使此前的数据也改用该模型，请为 eigenrank monitor 加上 --from TIME。",
    )
