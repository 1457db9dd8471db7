"""State every choice that a run made, well enough for someone else to reproduce its numbers."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from eigenrank.messages.labels import Texts
from eigenrank.messages.method_steps import METHOD_STEPS
from eigenrank.methods.weighting import METHODS, STATED
from eigenrank.reports.columns import cell_text
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.pivoting import records
from eigenrank.reports.report_data import ReportData
from eigenrank.schemas.views import FIRM_GRADE
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.indicators import Indicator

_STATED_KEYS = ("combine", "weights", "judgements")


def direction_text(indicator: Indicator, text: Texts) -> str:
    """An indicator's direction in words, such as "less is better"."""
    low, high = indicator.interval or (0, 0)
    return text(indicator.shown_direction, target=indicator.target or 0, low=low, high=high)


def span_of(periods: Sequence[str], text: Texts) -> str:
    """The first and last of some periods, such as "1990–1997" or "2024-Q1 to 2024-Q4"; or the only one."""
    first, last = periods[0], periods[-1]
    if first == last:
        return first
    return f"{first}–{last}" if first.isdecimal() else text("span", first=first, last=last)


def in_prose(periods: Sequence[str], text: Texts) -> str:
    """The span of some periods as a sentence has it. In Chinese, a bare year needs the word for year."""
    span = span_of(periods, text)
    return text("years_in_prose", years=span) if periods[0].isdecimal() else span


def method_steps(group: GroupResults) -> Iterator[str]:
    """The sentences of the report's Method, in the order of the run's steps."""
    report = group.report
    verdict = group.verdict
    text = Texts(group.report.language, METHOD_STEPS)
    spec = report.spec
    yield from _data_steps(group, text)
    yield text("orient")
    if (
        spec.scaling == "vector"
        and spec.aggregation == "topsis"
        and "negative" in {*group.weights["direction"]}
    ):
        yield text(f"costs_{spec.costs}_step")
    yield text("scale", how=text(f"scale_{spec.scaling}"))
    if spec.cap:
        yield text("cap", cap=spec.cap)
    yield from _weighing_steps(group)
    if group.fitted_periods:
        yield text("baseline", n=verdict["fitted_count"], name=in_prose(group.fitted_periods, text))
    if spec.per_point and report.lead == "points":
        yield text("points", factor=1 / spec.per_point)
    if (group.table("adjusted")["kind"] == "points").any():
        yield text("bonuses")
    if spec.decimals is not None:
        yield text("decimals", name=text(f"rounded_{report.lead}"), count=spec.decimals)
    yield text(
        "ranks", low=cell_text(verdict["score_at_60"], ".6g"), high=cell_text(verdict["score_at_100"], ".6g")
    )
    if chosen := varied_choices(group):
        choices = spec.robustness
        other = text(group.recipe.other_scaling)
        varied = (
            text(f"vary_{each}", drop=choices.drop, noise=choices.weight_noise, other=other)
            for each in chosen
        )
        yield text("draws", count=verdict["refits"], varied=text("semicolon").join(varied), seed=choices.seed)
    yield from _analysis_steps(spec, text)
    if spec.grades:
        yield text(f"grades_by_{spec.grades.by}", firm=FIRM_GRADE)


def run_record(report: ReportData) -> str:
    """The sentence that names the run and its source, by which its numbers can be traced."""
    run, source = report.run, report.spec.source
    parts = (source.path.name, source.table, source.sheet) if source else ()
    return Texts(report.language, METHOD_STEPS)(
        "run",
        run=run.run_id,
        time=run.finished_at,
        version=report.versions["eigenrank"],
        source=" / ".join(filter(None, parts)),
    )


def _analysis_steps(spec: Spec, text: Texts) -> Iterator[str]:
    """The sentences on themes and coupling, which analyse the scores and change no rank."""
    if spec.themes:
        yield text("themes")
    if spec.coupling:
        total = sum(spec.coupling.values())
        terms = (f"{share / total:.4g} × {spec.labels[name]}" for name, share in spec.coupling.items())
        yield text("coupling_step", k=len(spec.coupling), terms=" + ".join(terms))


def varied_choices(group: GroupResults) -> list[str]:
    """The choices under the spec's `robustness.vary` that really varied in this group's draws."""
    report, methods = group.report, set(group.table("tree")["method"])
    is_free = not all(report.spec.indicators[name].has_fixed_scale for name in group.names)
    applies = {
        "entities": is_free or bool(methods - {"equal", *STATED}),
        "weights": bool(methods - set(STATED)),
        "stated_weights": bool(methods & set(STATED)),
        "scaling": is_free,
        "values": "standard_errors" in report.run.grids or bool((group.findings["code"] == "imputed").any()),
    }
    return [each for each in report.spec.robustness.vary if applies[each] and group.verdict["refits"]]


def weights_in_words(group: GroupResults) -> Iterator[str]:
    """The idea behind each way of weighing that was used, with no formula."""
    text, spec = Texts(group.report.language, METHOD_STEPS), group.report.spec
    methods = (_weighting_of(each, spec) for each in group.table("tree")["method"])
    yield from (text(f"idea_{each}") for each in dict.fromkeys(methods))
    yield text("see_method")


def variants_in_words(group: GroupResults) -> Iterator[str]:
    """What each variant that the ranking is compared with does differently, after the variant's name."""
    labels, text = Texts(group.report.language), Texts(group.report.language, METHOD_STEPS)
    for variant in group.table("agreement")["variant"]:
        idea = text(f"idea_{_weighting_of(variant, group.report.spec)}")
        if variant in METHODS:
            idea += " " + text("variant_scaling", name=labels("zscore" if variant == "pca" else "minmax"))
        yield text("named", name=labels(variant), value=idea)


def variants_formulas(group: GroupResults) -> Iterator[str]:
    """The formula of each way of weighing that only a variant uses, and that Method therefore lacks."""
    text, spec = Texts(group.report.language, METHOD_STEPS), group.report.spec
    stated = {_weighting_of(name, spec) for node in group.recipe.walk() for name in node.methods} | {"equal"}
    compared = (_weighting_of(each, spec) for each in group.table("agreement")["variant"] if each in METHODS)
    yield from (text(f"method_{each}") for each in dict.fromkeys(compared) if each not in stated)


def _weighting_of(method: str, spec: Spec) -> str:
    """The name under which a method is described. PCA goes by its formula."""
    return spec.pca.formula.replace("textbook", "pca") if method == "pca" else method


def _weighing_steps(group: GroupResults) -> Iterator[str]:
    """The sentences on how the weights came about, and how they make the scores."""
    report, spec = group.report, group.report.spec
    text = Texts(report.language, METHOD_STEPS)
    alike = defaultdict(list)
    # The tree has a row for each member of a dimension, and all of them name its method.
    for node in {each["dimension"]: each for each in records(group.table("tree"))}.values():
        weighing = spec.dimensions.get(node["dimension"], spec)
        choices = [node[key] for key in ("method", "sign_rule", "aggregation")]
        alike[repr([*choices, *(getattr(weighing, key) for key in _STATED_KEYS)])].append(node)
    # Dimensions that are weighed alike are described together.
    for nodes in alike.values():
        labels = (spec.labels.get(each["dimension"], text("overall")) for each in nodes)
        name = text("of", name=text("comma").join(labels)) if spec.dimensions else ""
        node, weighing = nodes[0], spec.dimensions.get(nodes[0]["dimension"], spec)
        methods = [_weighting_of(each, spec) for each in (node["method"], *(weighing.combine or ()))]
        described = " ".join(text(f"method_{each}") for each in methods)
        yield text("weigh", node=name, method=described)
        for key in _STATED_KEYS:
            if stated := getattr(weighing, key):
                label_of = text if key == "combine" else lambda name: spec.labels.get(name, name)
                yield text("stated", key=text(f"key_{key}"), values=_written(stated, label_of))
        if "factors" in methods:
            yield from _factor_steps(group, text)
        if isinstance(node["sign_rule"], str):
            if not spec.dimensions:
                rule = _retention(spec.pca.components, text)
                yield text(
                    "retain", rule=rule, k=len(group.retained_shares), share=group.retained_shares.sum()
                )
            yield f"{text('sign_' + node['sign_rule'])} {text(f'denominator_{spec.pca.denominator}')}"
        yield text(node["aggregation"], node=name)


def _factor_steps(group: GroupResults, text: Texts) -> Iterator[str]:
    """The sentence on how factors were retained and weighted."""
    spec, retained = group.report.spec, group.retained_shares
    key = "above_one" if spec.pca.components == "kaiser" else spec.pca.components
    rule = _retention(key, text)
    kept = "" if spec.dimensions else text("factors_kept", k=len(retained), share=retained.sum())
    yield text("retain_factors", rule=rule, kept=kept, whole=text(f"variance_{spec.pca.denominator}"))


def _retention(rule: str | float, text: Texts) -> str:
    """The rule by which components are retained, from its name, a count, or a share of the variance."""
    if isinstance(rule, str):
        return text(f"rule_{rule}")
    return text("rule_count") if isinstance(rule, int) else text("rule_share", share=100 * rule)


def _data_steps(group: GroupResults, text: Texts) -> Iterator[str]:
    """The sentences on the data, and on how its values, gaps and outliers were treated."""
    spec = group.report.spec
    figures = {"n": len(group.ranked), "total": len(group.ranking), "p": len(group.weights)}
    if group.is_pooled and len(group.fitted_periods) > 1:
        yield text(
            "panel",
            span=in_prose(group.fitted_periods, text),
            period=in_prose([group.report.run.period], text),
            **figures,
        )
    else:
        yield text("data", **figures)
    yield from _reading_steps(spec, text)
    if spec.aggregate:
        yield text("aggregate", name=text("indicator"), way=_way(spec.aggregate, text))
    for name in group.names:
        indicator = spec.indicators[name]
        label = group.report.spec.labels[name]
        if indicator.aggregate:
            yield text("aggregate", name=label, way=_way(indicator.aggregate, text))
        if indicator.denominator:
            yield text("denominator", name=label, denominator=indicator.denominator)
        if indicator.weight_by:
            yield text("weighted", name=label, column=indicator.weight_by)
        if indicator.points:
            yield text("points_table", name=label, table=_arrows(indicator.points, text))
        if indicator.goalposts:
            yield text("goalposts", name=label, low=indicator.goalposts[0], high=indicator.goalposts[1])
        if indicator.winsorize:
            yield text("winsorize", name=label, share=100 * indicator.winsorize)
        if indicator.transform:
            yield text(indicator.transform, name=label)
    if any(each.points for each in group.indicators):
        yield text("between_points")
    if spec.min_rows > 1:
        yield text("min_rows", count=spec.min_rows)
    gates = {spec.labels[name]: gate for name in group.names if (gate := spec.indicators[name].gate)}
    for label, gate in {**gates, **spec.gates}.items():
        bounds = (
            f"{label} {sign} {bound:g}"
            for sign, bound in (("≥", gate.min), ("≤", gate.max))
            if bound is not None
        )
        yield text("gate", bounds=text("comma").join(bounds))
    yield text(
        f"missing_{spec.missing.method}", by=text("by", name=spec.missing.by) if spec.missing.by else ""
    )
    yield text(f"outliers_{spec.outliers}")
    if spec.skew != "keep":
        yield text("skew")
    treated = group.findings["code"].isin(["imputed", "winsorized"]).sum()
    yield text("treated", count=treated) if treated else text("untreated")


def _reading_steps(spec: Spec, text: Texts) -> Iterator[str]:
    """The sentences on what is done to the source's rows before they are combined."""
    named = (name for each in spec.missing_values if isinstance(each, dict) for name in each)
    for column in dict.fromkeys([*spec.measures.values(), *named, text("every_column")]):
        markers = spec.markers_of(column, is_read=column == text("every_column"))
        if shown := [f'"{each}"' if isinstance(each, str) else f"{each:.10g}" for each in markers]:
            yield text("markers", name=spec.labels.get(column, column), markers=text("comma").join(shown))
    for name in spec.measures:
        if ratings := spec.ratings_of(name):
            yield text("ratings", name=spec.labels.get(name, name), table=_arrows(ratings, text))
    for name, expression in spec.columns.items():
        yield text("column", name=name, expression=expression)
    if spec.where:
        yield text("where", expression=spec.where)
    if spec.aliases:
        yield text("aliases", table=_arrows(spec.aliases, text))


def _arrows(table: Mapping[Any, Any], text: Texts) -> str:
    """A mapping as text, such as "Poor → 1; Good → 3"."""
    pairs = ([each if isinstance(each, str) else f"{each:.10g}" for each in pair] for pair in table.items())
    return text("semicolon").join(map(" → ".join, pairs))


def _way(aggregate: str, text: Texts) -> str:
    """The name of a way of combining rows, such as the mean or a percentile."""
    return text("percentile", rank=aggregate[1:]) if aggregate[1:].isdecimal() else text(f"way_{aggregate}")


def _written(stated: object, label: Callable[[str], str]) -> str:
    """Stated weights or judgements as text, with labels for their names."""
    if isinstance(stated, dict):
        return ", ".join(f"{label(key)} ({_written(each, label)})" for key, each in stated.items())
    if isinstance(stated, tuple):
        return "; ".join(_written(each, label) for each in stated)
    return f"{stated:.4g}"
