const MOST_BARS = 40, TREND_LEADERS = 5, MOST_FARTHEST = 12;
const SHADES = ["#2f6db3", "#4f9d8f", "#d39a2f", "#8a6bb1", "#7d8b99"];

// The charts of one group, by the name in their element's data-chart.
function chartsOf(group) {
  const { texts, history, indicators } = group, labels = group.charted.map((k) => indicators[k]);

  function trend(element, cells, yaxis) {
    const rows = [...new Set([...Array(TREND_LEADERS).keys(), group.chosen])].filter((row) => cells[row]);
    const traces = rows.map((row) => ({
      x: history.periods.map(plain), y: cells[row], name: group.names[row], mode: "lines+markers",
      line: row === group.chosen ? { color: COLOURS.navy, width: 3.5 } : { color: SHADES[row], width: 1.4 },
    }));
    return plot(element, traces, 280, { legend: true, xaxis: { type: "category", showgrid: false }, yaxis: yaxis(traces) });
  }

  return {
    async why(element) {
      const row = group.chosen, gaps = [...(await group.gapsOf(row)), ...(row in group.extra ? [group.extra[row]] : [])], { values, originals, medians, before } = group;
      group.article.querySelector(".chosen").textContent = group.names[row];
      const order = [...gaps.keys()].sort((a, b) => Math.abs(gaps[b]) - Math.abs(gaps[a])).slice(0, MOST_BARS).sort((a, b) => gaps[b] - gaps[a]);
      const names = order.map((k) => (k < indicators.length ? indicators[k] + (group.units[k] && ` (${group.units[k]})`) : texts.adjustments));
      const effects = order.map((k) => withSign(gaps[k], group.decimals));
      const headings = [texts.indicator, ...(values ? [texts.own_value, texts.peer_median] : []), ...(before ? [before[0]] : []), texts.effect];
      bars(element, names, order.map((k) => gaps[k]), effects, headings, (line, place) => {
        if (!values) return;
        const k = order[place], cell = row * indicators.length + k, isTreated = cell in originals;
        if (k === indicators.length) return void (add(line, "td").colSpan = before ? 3 : 2);
        if (cell in group.corrected) add(line.firstChild, "small", group.corrected[cell]);
        add(line, "td", number(values[cell]) + (isTreated ? "†" : ""), "n own");
        if (isTreated) add(line.firstChild, "small", `† ${originals[cell] === null ? texts.was_imputed : fill(texts.was_winsorized, { value: number(originals[cell]) })}`);
        add(line, "td", number(medians[k]), "n muted");
        if (before) add(line, "td", number(before[1][cell]), "n muted");
      });
    },

    trend: (element) => trend(element, history.ranks, (traces) => {
      const worst = Math.max(...traces.flatMap((trace) => trace.y)), step = Math.ceil(worst / 10);
      return { range: [worst + step / 2, 1 - step / 2], tick0: 1, dtick: step, zeroline: false, title: { text: texts.rank } };
    }),

    scoreTrend: (element) => trend(element, history.scores, () => ({ title: { text: texts.score_100 } })),

    lines(element) {
      const { periods, series, measure } = JSON.parse(element.dataset.lines), colours = [...SHADES, COLOURS.red, COLOURS.navy, COLOURS.pale];
      const traces = series.map(([name, y], k) => ({ x: periods.map(plain), y, name, mode: "lines+markers", line: { color: colours[k] } }));
      return plot(element, traces, 260, { legend: true, xaxis: { type: "category", showgrid: false }, yaxis: { title: { text: measure } } });
    },

    weights(element) {
      const order = group.charted.toSorted((a, b) => group.weights[b] - group.weights[a]), weights = order.map((k) => group.weights[k]);
      bars(element, order.map((k) => indicators[k]), weights, weights.map((weight) => signed(`${(100 * weight).toFixed(1)}%`)));
    },

    correlations: (element) => heatmap(element, labels.map((name, k) => `${k + 1}. ${name}`), labels.map((_, k) => k + 1), group.correlations),

    scree(element) {
      let total = 0;
      const x = group.shares.map((_, j) => j + 1), color = x.map((j) => (j <= group.retained ? COLOURS.blue : COLOURS.pale));
      const traces = [
        { type: "bar", x, y: group.shares, name: texts.share, marker: { color } },
        { x, y: group.shares.map((share) => (total += share)), name: texts.cumulative, mode: "lines+markers", line: { color: COLOURS.navy } },
      ];
      const xaxis = { dtick: Math.ceil(x.length / 12), showgrid: false, title: { text: texts.component } };
      return plot(element, traces, 260, { legend: true, xaxis, yaxis: { tickformat: ".0%", range: [0, 1.05] } });
    },

    loadings(element) {
      if (!group.componentNames.length) return false;
      heatmap(element, labels, group.componentNames.map(([name]) => name), group.loadings);
      for (const [name, ...chief] of group.componentNames) add(element, "p", `${name}: ${chief.join(" · ")}`, "muted tight");
    },

    boxes(element) {
      const body = emptyTable(element, "bars"), at = scaleOf(group.boxes.flatMap(({ box, outside }) => [...box, ...outside]));
      group.boxes.forEach(({ box, outside, who }, k) => {
        const line = add(body, "tr"), [first, q1, median, q3, last] = box.map(at);
        add(line, "td", labels[k]);
        const track = add(add(line, "td", "", "bar broad"), "div");
        stretch(track, first, last, "whisker");
        stretch(track, q1, q3, "box");
        stretch(track, median, median, "median");
        outside.forEach((value, j) => (stretch(track, at(value), at(value), "dot").title = who[j]));
      });
    },

    distances(element) {
      if (!group.distances) return false;
      const { who, ranks, values, limit } = group.distances, note = element.nextElementSibling;
      const far = [...values.keys()].filter((k) => values[k] > limit).sort((a, b) => values[b] - values[a]);
      note.hidden = !far.length;
      note.append(far.slice(0, MOST_FARTHEST).map((k) => who[k]).join(" · ") + (far.length > MOST_FARTHEST ? " …" : ""));
      const marker = { size: 6, color: values.map((value) => (value > limit ? COLOURS.red : COLOURS.blue)) };
      const trace = { mode: "markers", x: ranks, y: values, hovertext: who.map(plain), hoverinfo: "text+y", cliponaxis: false, marker };
      const shapes = [{ type: "line", xref: "paper", x0: 0, x1: 1, y0: limit, y1: limit, line: { color: COLOURS.red, width: 1, dash: "dash" } }];
      return plot(element, [trace], 260, { shapes, xaxis: { zeroline: false, title: { text: texts.rank } }, yaxis: { range: [0, 1.15 * Math.max(limit, ...values)] } });
    },
  };
}
