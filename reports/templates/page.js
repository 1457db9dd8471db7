"use strict";
const COLOURS = { navy: "#1f3a5f", blue: "#2f6db3", pale: "#b9d0ea", red: "#c4553f", grey: "#9aa7b4", line: "#e6ebf0" };
const DIVERGING = [[0, COLOURS.red], [0.5, "#ffffff"], [1, "#4a86c8"]];

async function unpack(text) {
  const binary = atob(text), bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

async function loadData() {
  const text = document.getElementById("data").textContent;
  return text.startsWith("{") ? JSON.parse(text) : (await unpack(text)).json();
}

async function loadPlotly() {
  const script = document.createElement("script");
  script.textContent = await (await unpack(document.getElementById("plotly").textContent)).text();
  document.head.append(script);
}

// Plotly reads some markup in its labels.
function label(text, most = 34) {
  const letters = [...text];
  const short = letters.length > most ? letters.slice(0, most - 1).join("") + "…" : text;
  return short.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

// Names go on an axis of positions, since Plotly would merge equal ones and read some as numbers.
function namedAxis(names, more = {}) {
  return { tickvals: names.map((_, k) => k), ticktext: names, showgrid: false, zeroline: false, ...more };
}

function plot(element, traces, height, { xaxis, yaxis, ...layout } = {}) {
  const axis = { automargin: true, fixedrange: true, gridcolor: COLOURS.line, zerolinecolor: COLOURS.grey };
  return Plotly.react(element, traces, {
    height,
    margin: { l: 10, r: 20, t: 10, b: 10 },
    font: { family: getComputedStyle(document.body).fontFamily, size: 12.5, color: "#1c2530" },
    showlegend: false,
    xaxis: { ...axis, ...xaxis },
    yaxis: { ...axis, ticklabelstandoff: 6, ...yaxis },
    ...layout,
  }, { displayModeBar: false });
}

function bars(element, names, values, texts, xaxis = {}) {
  const colour = values.map((value) => (value < 0 ? COLOURS.red : COLOURS.blue));
  const reach = 0.14 * (Math.max(0, ...values) - Math.min(0, ...values));
  const range = [Math.min(0, ...values.map((value) => (value < 0 ? value - reach : 0))), Math.max(0, ...values) + reach];
  const trace = { type: "bar", orientation: "h", x: values, text: texts, textposition: "outside", cliponaxis: false, marker: { color: colour }, hoverinfo: "skip" };
  return plot(element, [trace], 45 + 25 * names.length, { xaxis: { range, ...xaxis }, yaxis: namedAxis(names, { autorange: "reversed" }), bargap: 0.3 });
}

function heatmap(element, rows, columns, cells, xaxis = {}) {
  const trace = { type: "heatmap", z: cells, zmin: -1, zmax: 1, colorscale: DIVERGING, xgap: 2, ygap: 2, hovertemplate: "%{y}<br>%{x}<br>%{z}<extra></extra>" };
  if (columns.length <= 20) Object.assign(trace, { texttemplate: "%{z:.2f}", textfont: { size: 11, color: "#1c2530" }, showscale: false });
  const height = 130 + (rows.length <= 20 ? 28 : 17) * rows.length;
  return plot(element, [trace], height, { xaxis: namedAxis(columns, xaxis), yaxis: namedAxis(rows, { autorange: "reversed" }) });
}

// Draws every [data-chart] below `root`, one at a time so that the page stays responsive.
async function drawAll(root, charts) {
  for (const element of root.querySelectorAll("[data-chart]")) {
    if (await charts[element.dataset.chart](element) === false) element.parentElement.hidden = true;
    await new Promise((resume) => setTimeout(resume));
  }
  root.dataset.drawn = "";
}
