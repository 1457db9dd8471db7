"""The findings about time-ordered data, with their words."""

from enum import Enum

from eigenrank.messages.findings import note, warning


class SeriesFinding(Enum):
    """In the order in which they deserve attention. {indicator} is the variable."""

    UNSCORED = warning(
        "unscored_rows",
        "{count:,} rows, the first at {first}, cannot be scored, mostly for lack of {indicator}. "
        "Nor can rows whose lags reach them. Repair that sensor, or take it out of the variables.",
        "自 {first} 起有 {count:,} 行无法计分，主要因为缺少 {indicator}；滞后涉及它们的行亦然。"
        "请修复该传感器，或将其从 variables "
        "中去掉。",
    )
    TRAINING_FAULT = warning(
        "fault_in_training",
        "{count:,} training rows from {first} to {last} are far from the rest in {names}, "
        "and were left out. Check that the stretch is normal running.",
        "{first} 至 {last} 的 {count:,} 行训练数据在 {names} 上明显偏离，已被剔除。"
        "请确认训练区间属于正常工况。",
    )
    PLACEHOLDER = warning(
        "placeholder_value",
        "{indicator} reads {value:.10g}, far from its other values, in {count:,} training rows. "
        "They were left out, and such rows raise alarms. If it means no reading, leave those cells empty.",
        "{indicator} 有 {count:,} 行训练数据读数为 {value:.10g}，远离其他数值，已被剔除；此类数据会触发报警。"
        "若它表示无读数，请将单元格留空。",
    )
    FREQUENT_SPIKES = warning(
        "frequent_spikes",
        "{share:.1%} of the training rows are spikes, mainly in {names}. Such rows raise alarms, so expect "
        "more than {rate:.2%}. If they are normal running, take those out of the variables.",
        "{share:.1%} 的训练数据为尖峰，主要来自 {names}。此类数据会触发报警，因此报警率将高于 {rate:.2%}。"
        "若属正常工况，请将这些变量从 variables 中去掉。",
    )
    DRIFT_FOLLOWED = warning(
        "drift_in_training",
        "{indicator} wanders during training, so its changes are watched, and its level only for drift "
        "three times as fast. Train for longer, or set drift: alarm.",
        "{indicator} 在训练期间持续漂移，因此监测其变化量；其水平仅在漂移快三倍时报警。"
        "请延长训练区间，或设置 drift: alarm。",
    )
    DRIFT_WATCHED = warning(
        "drift_in_training",
        "{indicator} wanders during training, so expect alarms as it goes on. "
        "Train for longer, or use lags with drift: follow.",
        "{indicator} 在训练期间持续漂移，继续漂移将会报警。请延长训练区间，或用滞后并设置 drift: follow。",
    )
    STUCK = warning(
        "stuck_sensor",
        "{indicator} reads {value:.10g} for {count:,} rows from {first}. Check the sensor.",
        "{indicator} 自 {first} 起连续 {count:,} 行读数均为 {value:.10g}。请检查传感器。",
    )
    CONSTANT = warning(
        "constant_variable",
        "{indicator} is constant or mostly empty in the fitted stretch, so it is left out. Check the sensor.",
        "{indicator} 在拟合区间内为常数或大部分缺失，已被排除。请检查传感器。",
    )
    CONSTANT_MOVED = warning(
        "constant_variable_moved",
        "{indicator} was constant in training, and reads {value:.10g} at {first}. "
        "It is not watched: train on a stretch in which it varies.",
        "{indicator} 在训练期间为常数，但在 {first} 读数为 {value:.10g}。该变量未被监测，"
        "请改用其有变化的区间训练。",
    )
    TEXT = warning(
        "text_in_numbers",
        '{indicator} has text such as "{text:.40}" in {count:,} rows, which count as gaps.',
        "{indicator} 有 {count:,} 行为“{text:.40}”之类的文本，已按缺失处理。",
    )
    DUPLICATES = warning(
        "duplicate_times",
        "{count:,} rows, from {first} on, repeat a time, and their values were averaged. "
        "If the clocks went back, set timezone.",
        "自 {first} 起有 {count:,} 行时间重复，其数值已取平均。若因夏令时回拨所致，请设置 timezone。",
    )
    LITTLE_TRAINING = warning(
        "little_training",
        "{count:,} rows are under three for each of {columns:,} lagged columns, "
        "so small faults may be missed. Use a longer stretch, or fewer lags.",
        "{count:,} 行不足滞后列数（{columns:,}）的三倍，小的故障可能漏检。请延长区间或减少滞后阶数。",
    )
    THEORY = warning(
        "theory_limits",
        "Limits from theory assume independent normal rows and a known model. "
        "On real plants they give many times the false alarms asked for. Use limits: cross_validated.",
        "理论控制限假定各行独立、正态且模型已知，实际误报率往往高出设定值许多倍。建议使用 limits: "
        "cross_validated。",
    )
    RETRAINING_HELD = warning(
        "retraining_held",
        "Retraining was skipped {count:,} times from {first} on, as its window had a fault or too few rows. "
        "If the plant has changed for good, move train.",
        "自 {first} 起有 {count:,} 次未重新训练，因窗口内有故障或数据过少。若工况已永久改变，请调整 train。",
    )
    SHORT_WINDOW = warning(
        "short_window",
        "The retraining window holds {cycles:.1f} cycles of the process. Make it 5 to 10.",
        "重新训练的窗口仅含 {cycles:.1f} 个过程周期，建议取 5 至 10 个。",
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
        "Z 分数与稳健标准化所得的首要载荷不同（余弦 {cosine:.2f}），说明部分变量有尖峰或取值很少。T² 与 SPE "
        "会受此选择影响。",
    )
    SPIKES = note(
        "spikes_in_training",
        "{count:,} training rows, from {first} on, are far from what the others expect, and were left out.",
        "自 {first} 起有 {count:,} 行训练数据远离预期，已被剔除。",
    )
    UNEVEN = note(
        "uneven_sampling",
        "{share:.0%} of the steps differ from the usual {step:.6g} by over a half, and {breaks:,} are long "
        "gaps. Lags count rows, and none spans a long gap. Resample if that is wrong.",
        "{share:.0%} 的采样间隔与常规间隔 {step:.6g} 相差一半以上，其中 {breaks:,} 处为长间断。滞后按行计，"
        "且不跨越长间断。如不合适，请先重采样。",
    )
    UNSORTED = note(
        "unsorted_times",
        "The rows were not in time order, and were sorted.",
        "数据未按时间排序，已自动排序。",
    )
    LAGS = note(
        "lags",
        "Lags: {lags}. BIC suggests {bic}, and AIC {aic}. The lag_choice view has the evidence.",
        "滞后阶数：{lags}。BIC 建议 {bic}，AIC 建议 {aic}。依据见 lag_choice 视图。",
    )
    RESCORED = note(
        "rescored",
        "The row of {first} came late or was corrected, so everything from it on was scored again.",
        "{first} 的数据迟到或已更正，因此自该时刻起已重新计分。",
    )
    NEW_MODEL = note(
        "new_model",
        "The spec or the training rows have changed, so model {version} scores from here on. "
        "eigenrank monitor --from TIME scores earlier rows with it too.",
        "配置或训练数据已变化，此后由模型 {version} 计分。"
        "eigenrank monitor --from TIME 可使此前的数据也改用该模型。",
    )
    JUDGED = note(
        "labelled_accuracy",
        "Against the labels, {false:,} of {normal:,} normal rows raised an alarm, "
        "and {found:,} of {faulty:,} faulty ones.",
        "对照标签：{normal:,} 个正常行中有 {false:,} 个报警，{faulty:,} 个故障行中有 {found:,} 个报警。",
    )
