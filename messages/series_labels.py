"""The headings and labels of the reports of monitors and factor analyses."""

SERIES_TEXTS = {
    "monitor": ("Monitoring report", "过程监测报告"),
    "factors": ("Dynamic factors", "动态因子报告"),
    "in_alarm": ("In alarm at {time}: {variables}", "{time} 正在报警：{variables}"),
    "normal": ("No alarm at {time}", "{time} 无报警"),
    "unscored": ("The latest row cannot be scored", "最新一行无法计分"),
    "alarm_share": (
        "Outside training, {alarms:,} of the {rows:,} rows charted raised an alarm. "
        "The limit is set for {rate:.2%} of rows like those fitted.",
        "训练区间之外，图中 {rows:,} 行里有 {alarms:,} 行报警。控制限按拟合数据 {rate:.2%} 的误报率设定。",
    ),
    "charts": ("Control charts", "控制图"),
    "charts_note": (
        "Each point is the highest value of its stretch. The training stretch is shaded.",
        "每个点为所在时段的最大值。阴影为训练区间。",
    ),
    "statistic": ("The alarm statistic", "报警统计量"),
    "episodes": ("Episodes, by alarms × peak", "报警事件（按报警行数 × 峰值）"),
    "in_training": ("In training", "训练区间内"),
    "utc": (
        "Times are in UTC if the source or the spec gives a zone.",
        "数据源或配置给出时区时，时间均为 UTC。",
    ),
    "start": ("Start", "开始"),
    "end": ("End", "结束"),
    "rows": ("Alarms", "报警行数"),
    "peak": ("Peak / limit", "峰值 / 控制限"),
    "variables": ("Variables", "相关变量"),
    "causes": ("Behind the episode of", "事件成因"),
    "causes_note": (
        "Choose any episode above. "
        "A bar is the share of the peak that a fault in that variable alone would explain.",
        "在上表中任选一个事件。条形表示仅该变量故障即可解释的峰值比例。",
    ),
    "dynamics": ("Lags and autocorrelation", "滞后与自相关"),
    "lags": ("Lags", "滞后阶数"),
    "lag": ("Lag", "滞后"),
    "pacf_share": ("Variables with a PACF", "偏自相关显著的变量"),
    "false_alarms": ("False alarms", "误报率"),
    "missed_alarms": ("Missed alarms", "漏报率"),
    "chosen": ("Chosen", "选用"),
    "model": (
        "Model {model_version}: {model} with {lags} lags and {components} components, "
        "fitted on {trained_rows:,} rows from {first} to {last}.",
        "模型 {model_version}：{model}，滞后 {lags} 阶，{components} 个主成分，以 {first} 至 {last} 的 "
        "{trained_rows:,} 行拟合。",
    ),
    "choices": (
        "Alarm rule {alarm}, limits {limits} for {false_alarm_rate:g} false alarms, "
        "scaling {scaling}, smoothing {smoothing:g}.",
        "报警规则 {alarm}，控制限 {limits}（误报率 {false_alarm_rate:g}），标准化 {scaling}，平滑系数 "
        "{smoothing:g}。",
    ),
    "first_factor": (
        "The first factor holds {share:.0%} of the variance of {count:,} series",
        "第一因子解释了 {count:,} 个序列 {share:.0%} 的方差",
    ),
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
    "loadings_by_lag": ("Loadings by lag", "各滞后期的载荷"),
}
