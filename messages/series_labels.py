"""The headings and labels of the reports of monitors and factor analyses."""

SERIES_TEXTS = {
    "monitor": ("Monitoring report", "过程监测报告"),
    "factors": ("Dynamic factors", "动态因子报告"),
    "in_alarm": ("In alarm at {time}: {variables}", "{time} 正在报警：{variables}"),
    "normal": ("No alarm at {time}", "{time} 无报警"),
    "unscored": ("The latest row cannot be scored", "最新一行无法计分"),
    "not_watching_failed": (
        "Not watching: the last run failed. {error}",
        "未在监测：最近一次运行失败。{error}",
    ),
    "not_watching_blind": (
        "Not watching: the rows since {time} lack the readings to be scored.",
        "未在监测：{time} 以来的数据缺少读数，无法计分。",
    ),
    "not_watching_stopped": (
        "Not watching: no row has been scored since that of {time}.",
        "未在监测：{time} 之后再无数据计分。",
    ),
    "trust_untried": (
        "Not yet proven: only {rows:,} normal {rows:row has/rows have} come since training.",
        "尚待检验：训练之后仅有 {rows:,} 行正常数据。",
    ),
    "trust_quiet": (
        "Quiet enough to act on: {share:.1%} of {rows:,} {rows:row/rows} since training raised an "
        "unexplained alarm, against {rate:.1%} asked for. Episodes: {episodes:,}.",
        "误报处于可接受水平：训练之后的 {rows:,} 行中有 {share:.1%} 出现未获解释的报警（设定值 {rate:.1%}），"
        "共 {episodes:,} 次事件。",
    ),
    "trust_noisy": (
        "Too noisy to act on, unless its alarms were real: {share:.1%} of {rows:,} {rows:row/rows} since "
        "training raised an unexplained alarm, against {rate:.1%} asked for. Episodes: {episodes:,}. Say "
        "which were normal, and which faults, with eigenrank acknowledge.",
        "若报警并非真实故障，则误报过多：训练之后的 {rows:,} 行中有 {share:.1%} 出现未获解释的报警"
        "（设定值 {rate:.1%}），共 {episodes:,} 次事件。请用 eigenrank acknowledge "
        "注明哪些属于正常、哪些是故障。",
    ),
    "trust_events": (
        " It found {found:,} of {events:,} labelled {events:event/events}.",
        "已标注的 {events:,} 次事件中，检出 {found:,} 次。",
    ),
    "acknowledged": ("Acknowledged", "确认"),
    "as_normal": ("normal", "正常"),
    "as_fault": ("fault", "故障"),
    "as_known": ("known", "已知"),
    "acknowledged_as": ("{variables} (acknowledged as {verdict})", "{variables}（已确认为{verdict}）"),
    "spike": ("spike", "尖峰"),
    "bound": ("out of bounds", "越限"),
    "role_input": ("input", "输入量"),
    "charts": ("Control charts", "控制图"),
    "charts_note": (
        "Each point is the highest value of its stretch. Training is shaded.",
        "每个点为所在时段的最大值。阴影为训练区间。",
    ),
    "statistic": ("The alarm statistic", "报警统计量"),
    "start": ("Start", "开始"),
    "end": ("End", "结束"),
    "rows": ("Alarms", "报警行数"),
    "peak": ("Peak / limit", "峰值 / 控制限"),
    "variables": ("Variables", "相关变量"),
    "causes": ("Behind the episode of", "事件成因"),
    "dynamics": ("Lags and autocorrelation", "滞后与自相关"),
    "lags": ("Lags", "滞后阶数"),
    "lag": ("Lag", "滞后"),
    "pacf_share": ("Variables with a PACF", "偏自相关显著的变量"),
    "false_alarms": ("False alarms", "误报率"),
    "missed_alarms": ("Missed alarms", "漏报率"),
    "chosen": ("Chosen", "选用"),
    "model": (
        "Model {model_version}: {model} with {lags} {lags:lag/lags} and {components} "
        "{components:component/components}, fitted on {trained_rows:,} {trained_rows:row/rows} from {first} "
        "to {last}.",
        "模型 {model_version}：{model}，滞后 {lags} 阶，{components} 个主成分，"
        "以 {first} 至 {last} 的 {trained_rows:,} 行拟合。",
    ),
    "first_factor": (
        "The first factor holds {share:.0%} of the variance of {count:,} series",
        "第一因子解释了 {count:,} 个序列 {share:.0%} 的方差",
    ),
    "no_factor": ("No common factor was found in {count:,} series", "{count:,} 个序列中未发现共同因子"),
    "transforms": ("How each series was transformed", "各序列的变换"),
    "factor": ("Factor {number}", "因子 {number}"),
    "series": ("Which series lead, and which trail", "领先与滞后序列"),
    "variable": ("Series", "序列"),
    "transform": ("Transform", "变换"),
    "p_before": ("ADF p before", "变换前 ADF p"),
    "p_after": ("ADF p after", "变换后 ADF p"),
    "correlation": ("Correlation", "相关系数"),
    "lead": ("Lead, in rows", "领先期数"),
    "role": ("Role", "类型"),
    "leading": ("leading", "领先"),
    "coincident": ("coincident", "同步"),
    "trailing": ("trailing", "滞后"),
    "unrelated": ("unrelated", "无关"),
    "loadings_shown": (
        "Each cell is a series' correlation with a factor, for {shown:,} of the {total:,} series.",
        "每格为序列与因子的相关系数；图中为 {total:,} 个序列中的 {shown:,} 个。",
    ),
    "unclear": ("unclear", "不明确"),
    "transform_none": ("none", "无"),
    "transform_log": ("log", "对数"),
    "transform_difference": ("difference", "差分"),
    "transform_log_difference": ("log difference", "对数差分"),
    "transform_second_difference": ("second difference", "二阶差分"),
    "transform_log_second_difference": ("log second difference", "对数二阶差分"),
    "transform_growth_difference": ("change of growth", "增长率差分"),
    "meanings": ("What each factor is", "各因子的含义"),
    "meanings_note": (
        "The series are as transformed, each with the size of its correlation with the factor.",
        "序列均为变换后的序列，括号内为其与因子的相关系数的绝对值。",
    ),
    "factor_share": (
        "Factor {number} holds {share:.1%} of the variance.",
        "因子 {number} 解释了 {share:.1%} 的方差。",
    ),
    "rises_with": ("It rises with {names}.", "它与 {names} 同向变动。"),
    "falls_with": ("It moves against {names}.", "它与 {names} 反向变动。"),
    "made_stationary": (
        "Each series was made stationary and standardized. Of {total:,} {total:transform/transforms}, "
        "{stated:,} {stated:was/were} stated, and the rest chosen by unit-root tests. Extreme and absent "
        "values were estimated from the factors (EM).",
        "各序列均经平稳化与标准化。{total:,} 个变换中 {stated:,} 个为指定，其余由单位根检验选定。"
        "极端值与缺失值按因子以 EM 算法估计。",
    ),
    "factors_found": (
        "The factors are the principal components of the series with {lags} {lags:lag/lags}. {count:,} "
        "{count:was/were} kept, {rule}, and {count:holds/hold} {share:.0%} of the variance.",
        "因子为各序列及其 {lags} 阶滞后的主成分。{rule}保留 {count:,} 个，共解释 {share:.0%} 的方差。",
    ),
    "by_bai_ng": ("by Bai and Ng's second criterion", "按 Bai–Ng 第二准则"),
    "by_velicer": ("by Velicer's test of partial correlations", "按最小平均偏相关检验"),
    "by_elbow": ("up to the elbow of the scree plot", "按碎石图拐点"),
    "by_spec": ("by the spec's rule", "按配置"),
    "leads_found": (
        "A lead is the shift, of up to four rows, at which a series is most correlated with the first "
        "factor. It is unclear if the last shift tried does as well, and the series is unrelated below 0.3.",
        "领先期数为序列与第一因子相关最强时的位移，至多四期。若搜索范围边缘的相关同样强则为不明确；"
        "相关系数低于 0.3 则为无关。",
    ),
    "stopped": ("Not running at {time}", "{time} 未运行"),
    "too_recent": ("too briefly, so far, to be an episode", "持续时间尚短，未构成事件"),
    "unit": ("Unit", "单元"),
    "units": ("Units", "各单元"),
    "state": ("State", "状态"),
    "episodes": ("Episodes", "报警事件"),
    "recent": ("Recent episodes", "最近的报警事件"),
    "no_episodes": ("There has been no episode outside training.", "训练区间之外没有报警事件。"),
    "all_episodes": (
        "All {count:,} {count:episode/episodes} outside training",
        "训练区间之外的全部 {count:,} 次事件",
    ),
    "unlisted": ("The {count:,} oldest are only in the warehouse.", "最早的 {count:,} 次仅见于数据仓库。"),
    "kind": ("Kind", "类型"),
    "pattern": ("pattern", "整体异常"),
    "drift": ("drift", "漂移"),
    "swing": ("swing", "剧烈波动"),
    "new_state": ("new state", "新状态"),
    "causes_note": (
        "Choose any episode. "
        "A bar is the share of its alarms that a fault in that variable alone would explain.",
        "可任选一个事件。条形表示仅该变量故障即可解释的报警比例。",
    ),
    "traces_note": (
        "The expected value is what the other variables imply. The episode is shaded.",
        "预期值由其他变量推算而得。阴影为该事件。",
    ),
    "no_traces": (
        "Traces are drawn for the latest and the largest episodes, while the source has their rows.",
        "仅为最近和最大的事件绘制曲线，且数据源中须仍有相应数据。",
    ),
    "actual": ("Actual", "实际值"),
    "expected": ("Expected", "预期值"),
    "pca": ("PCA", "PCA"),
    "dpca": ("dynamic PCA", "动态 PCA"),
    "kpca": ("kernel PCA", "核 PCA"),
    "dipca": ("dynamic-inner PCA", "动态内在 PCA"),
    "components": ("Principal components", "主成分"),
    "variance": ("Explained variance; the retained components are dark", "解释的方差（深色为保留的主成分）"),
    "scores": ("Scores on the first two; alarms are red", "前两个主成分的得分（红色为报警）"),
    "latest_loadings": (
        "Loadings on the latest row, of up to 30 measurements",
        "当期测量值的载荷（至多 30 个变量）",
    ),
    "sensitivity_of_tags": ("What it can see", "可检出的变化"),
    "sensitivity_of_tags_note": (
        "The smallest lasting step in one sensor alone that holds the alarm, the least sensitive first.",
        "单个传感器上足以持续报警的最小阶跃，最不灵敏者在前。",
    ),
    "sensor": ("Variable", "变量"),
    "role_measurement": ("measurement", "测量值"),
    "role_state": ("state", "状态量"),
    "role_constant": ("constant", "常数"),
    "detectable_step": ("Smallest step", "最小阶跃"),
    "in_deviations": ("In deviations", "标准差倍数"),
    "rule_residual": (
        "The alarm statistic is T² over all components of what the earlier rows and the states cannot "
        "predict.",
        "报警统计量为此前各行与状态量无法预测的部分在全部主成分上的 T²。",
    ),
    "rule_combined": ("The alarm statistic is T² over all components.", "报警统计量为全部主成分上的 T²。"),
    "rule_t2_or_spe": ("An alarm is raised when T² or SPE passes its limit.", "T² 或 SPE 超过控制限即报警。"),
    "limits_cross_validated": (
        "It is smoothed with weight {smoothing:g}. Its limit is set for {rate:.2%} false alarms, on training "
        "rows that were held out of the fit.",
        "平滑系数为 {smoothing:g}。控制限按 {rate:.2%} 的误报率，由未参与拟合的训练数据确定。",
    ),
    "limits_theory": (
        "It is smoothed with weight {smoothing:g}. "
        "Its limit is set for {rate:.2%} false alarms, from theory.",
        "平滑系数为 {smoothing:g}。控制限按 {rate:.2%} 的误报率由理论分布确定。",
    ),
    "own_limits": (
        "Each variable also has limits of its own: on how far it drifts from what the others imply, on how "
        "wildly it swings, on spikes far beyond its training, and on states that it never had in training.",
        "各变量另有自身的控制限：相对其他变量推算值的漂移、波动的剧烈程度、远超训练范围的尖峰，以及训练中未出现过的状态。",
    ),
}
