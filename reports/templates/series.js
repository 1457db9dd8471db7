// Draws the article of one unit of a monitor, or of a factor analysis.
function drawSeries(article, data, words) {
  const variable = article.querySelector(".variable"), x = data.times;
  // Fewer ticks on a phone, where Plotly would slant them.
  const xaxis = { type: data.isNumber ? "linear" : "date", showgrid: false, nticks: Math.max(4, Math.round(article.clientWidth / 110)), tickangle: 0 };
  const shade = ([x0, x1], fillcolor) => ({ type: "rect", x0, x1, yref: "paper", y0: 0, y1: 1, fillcolor, line: { width: 1, color: fillcolor }, layer: "below" });
  let chosen = data.gravest ?? 0;

  function controlChart(element) {
    const [values, limits] = data[element.dataset.chart], over = values.map((value, k) => (value > limits[k] ? value : null));
    const traces = [
      { x, y: values, mode: "lines", line: { color: COLOURS.blue, width: 1 }, hoverinfo: "x+y" },
      { x, y: over, mode: "markers", marker: { color: COLOURS.red, size: 4 }, hoverinfo: "skip" },
      { x, y: limits, mode: "lines", line: { color: COLOURS.red, width: 1, dash: "dash", shape: "hv" }, hoverinfo: "skip" },
    ];
    const shapes = data.training.map((ends) => shade(ends, "#eef2f6"));
    return plot(element, traces, 220, { shapes, xaxis: { ...xaxis, range: [x[0], x.at(-1)] }, yaxis: { type: "log", dtick: "D2", minorloglabels: "complete" } });
  }

  const charts = {
    statistic: controlChart,
    t2: controlChart,
    spe: controlChart,

    causes(element) {
      const { ends, names, shares } = data.episodes[chosen];
      for (const row of article.querySelectorAll(".episodes tbody tr")) row.classList.toggle("selected", row.sectionRowIndex === chosen);
      article.querySelector(".chosen").textContent = ends[0];
      return bars(element, names, shares, shares.map((share) => `${Math.round(100 * share)}%`));
    },

    async traces(element) {
      const { ends, traces } = data.episodes[chosen];
      article.querySelector(".traced").hidden = !traces.length;
      article.querySelector(".untraced").hidden = traces.length > 0;
      for (const old of element.querySelectorAll(".js-plotly-plot")) Plotly.purge(old);
      element.replaceChildren();
      for (const [name, times, actual, expected] of traces) {
        element.append(Object.assign(document.createElement("h3"), { textContent: name }), document.createElement("div"));
        const lines = [
          { x: times, y: actual.map((value) => (typeof value === "string" ? plain(value) : value)), name: words.actual, mode: "lines", line: { color: COLOURS.navy, width: 1.5 } },
          { x: times, y: expected, name: words.expected, mode: "lines", line: { color: COLOURS.grey, width: 1.5, dash: "dot" } },
        ];
        await plot(element.lastChild, lines, 170, { xaxis, shapes: [shade(ends, "#fbedeb")], legend: true });
      }
    },

    variance(element) {
      const [shares, retained] = data.variance, color = retained.map((kept) => (kept ? COLOURS.navy : COLOURS.pale));
      const trace = { type: "bar", x: shares.map((_, k) => k + 1), y: shares, marker: { color }, hoverinfo: "x+y" };
      return plot(element, [trace], 220, { xaxis: { dtick: Math.ceil(shares.length / 12), showgrid: false, title: { text: words.component } }, yaxis: { tickformat: ".0%" } });
    },

    scores(element) {
      const [first, second] = data.scores, [values, limits] = data.statistic, isFlat = second.every((score) => score === null);
      const color = values.map((value, k) => (value > limits[k] ? COLOURS.red : COLOURS.blue));
      const trace = { x: isFlat ? x : first, y: isFlat ? first : second, text: x, mode: "markers", marker: { color, size: 4, opacity: 0.6 }, hoverinfo: "text" };
      return plot(element, [trace], 320, { xaxis: isFlat ? xaxis : { title: { text: "PC1" } }, yaxis: { title: { text: isFlat ? "PC1" : "PC2" } } });
    },

    correlations(element) {
      if (!data.correlations.length) return false;
      const [acf, pacf, band] = data.correlations[variable.selectedIndex], lags = acf.map((_, k) => k + 1);
      const traces = [["ACF", acf, COLOURS.pale], ["PACF", pacf, COLOURS.navy]].map(([name, y, color]) => ({ type: "bar", name, x: lags, y, marker: { color } }));
      const shapes = [band, -band].map((y) => ({ type: "line", xref: "paper", x0: 0, x1: 1, y0: y, y1: y, line: { color: COLOURS.red, width: 1, dash: "dash" } }));
      return plot(element, traces, 260, { shapes, legend: true, xaxis: { dtick: 2, showgrid: false, title: { text: words.lag } } });
    },

    factors(element) {
      const choice = article.querySelector(".factor"), [, y] = data.factors[choice.selectedIndex];
      choice.onchange = () => redraw("factors");
      return plot(element, [{ x, y, mode: "lines", line: { color: COLOURS.navy, width: 1.5 }, hoverinfo: "x+y" }], 320, { xaxis: { ...xaxis, ticklabelstandoff: 8 } });
    },

    loadings(element) {
      const [names, columns, cells] = data.loadings;
      return heatmap(element, names, columns, cells);
    },
  };

  const redraw = (name) => charts[name](article.querySelector(`[data-chart=${name}]`));
  variable.onchange = () => redraw("correlations");
  for (const row of article.querySelectorAll(".episodes tbody tr")) {
    row.tabIndex = 0;
    row.onclick = () => {
      chosen = row.sectionRowIndex;
      redraw("causes");
      redraw("traces");
      article.querySelector(".episode").scrollIntoView({ block: "nearest" });
    };
    onEnter(row, () => row.click());
  }
  drawAll(article, charts);
}

// A page that nothing has written again must not go on saying that all is well.
for (const verdict of document.querySelectorAll("[data-overdue]")) {
  if (Date.now() > Date.parse(verdict.dataset.overdueAt)) {
    verdict.className = "verdict reference_only";
    verdict.prepend(Object.assign(document.createElement("strong"), { textContent: verdict.dataset.overdue }), document.createElement("br"));
  }
}

Promise.all([loadData(), loadPlotly()]).then(([data]) => {
  chooseArticle(document.getElementById("unit"), (article, k) => drawSeries(article, data.articles[k], data.words));
});
