Promise.all([loadData(), loadPlotly()]).then(([data]) => {
  const article = document.querySelector("article"), variable = document.getElementById("variable");
  const episodes = [...article.querySelectorAll(".ranking tbody tr")], x = data.times;
  const xaxis = { type: data.isNumber ? "linear" : "date", showgrid: false };
  let chosen = 0;

  function controlChart(element) {
    const [values, limits] = data[element.dataset.chart], over = values.map((value, k) => (value > limits[k] ? value : null));
    const traces = [
      { x, y: values, mode: "lines", line: { color: COLOURS.blue, width: 1 }, hoverinfo: "x+y" },
      { x, y: over, mode: "markers", marker: { color: COLOURS.red, size: 4 }, hoverinfo: "skip" },
      { x, y: limits, mode: "lines", line: { color: COLOURS.red, width: 1, dash: "dash", shape: "hv" }, hoverinfo: "skip" },
    ];
    const [x0, x1] = data.training, shapes = [{ type: "rect", x0, x1, yref: "paper", y0: 0, y1: 1, fillcolor: "#eef2f6", line: { width: 0 }, layer: "below" }];
    return plot(element, traces, 220, { shapes, xaxis: { ...xaxis, range: [x[0], x.at(-1)] }, yaxis: { type: "log", dtick: "D2", minorloglabels: "complete" } });
  }

  const charts = {
    statistic: controlChart,
    t2: controlChart,
    spe: controlChart,

    causes(element) {
      const [names, shares] = data.causes[chosen];
      episodes.forEach((row, k) => row.classList.toggle("selected", k === chosen));
      article.querySelector(".chosen").textContent = episodes[chosen].cells[0].textContent;
      return bars(element, names.map((name) => label(name)), shares, shares.map((share) => `${Math.round(100 * share)}%`), { tickformat: ".0%" });
    },

    correlations(element) {
      if (!data.correlations.length) return false;
      const [acf, pacf, band] = data.correlations[variable.selectedIndex], lags = acf.map((_, k) => k + 1);
      const traces = [["ACF", acf, COLOURS.pale], ["PACF", pacf, COLOURS.navy]].map(([name, y, color]) => ({ type: "bar", name, x: lags, y, marker: { color } }));
      const shapes = [band, -band].map((y) => ({ type: "line", xref: "paper", x0: 0, x1: 1, y0: y, y1: y, line: { color: COLOURS.red, width: 1, dash: "dash" } }));
      return plot(element, traces, 260, { shapes, showlegend: true, xaxis: { dtick: 1, showgrid: false, title: { text: data.lag } } });
    },

    factors(element) {
      const traces = data.factors.map(([name, y], k) => ({ x, y, name, mode: "lines", visible: k ? "legendonly" : true, line: k ? { width: 1 } : { color: COLOURS.navy, width: 2 } }));
      return plot(element, traces, 320, { showlegend: true, xaxis });
    },

    loadings: (element) => heatmap(element, data.series.map((name) => label(name)), data.columns.map((parts) => parts.join("<br>")), data.loadings, { side: "top" }),
  };

  const redraw = (name) => charts[name](article.querySelector(`[data-chart=${name}]`));
  variable.onchange = () => redraw("correlations");
  episodes.forEach((row, k) => Object.assign(row, { tabIndex: 0, onfocus: () => ((chosen = k), redraw("causes")) }));
  drawAll(article, charts);
});
