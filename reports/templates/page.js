"use strict";
const COLOURS = { navy: "#1f3a5f", blue: "#2f6db3", pale: "#b9d0ea", red: "#c4553f", grey: "#9aa7b4", line: "#e6ebf0" };
const LONG_TEXT = 24, PRINTED_PERIODS = 12;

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

function add(parent, tag, text = "", className = "") {
  const element = Object.assign(document.createElement(tag), { textContent: text, className });
  if (tag === "td" && String(text).length > LONG_TEXT) element.classList.add("lengthy");
  return parent.appendChild(element);
}

// An `onkeydown` handler that returns false would cancel the key, so this is a listener.
function onEnter(element, action) {
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) action();
  });
}

const signed = (text) => text.replace("-", "−");
const withSign = (value, decimals) => (value === null ? "" : signed((value > 0 ? "+" : "") + value.toFixed(decimals)));
const fill = (text, figures) => text.replace(/{(\w+)}/g, (_, key) => figures[key]);

// Every digit before the point, and six in all.
function number(value) {
  if (value === null || value === undefined) return "–";
  return signed(value.toLocaleString("en", Math.abs(value) >= 1e5 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 6 }));
}

// Plotly reads some markup in its texts.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

// Whatever has users' names in it is plain HTML, which wraps them at any width. So is a chart's legend.
function plot(element, traces, height, { xaxis, yaxis, legend, ...layout } = {}) {
  const axis = { automargin: true, fixedrange: true, gridcolor: COLOURS.line, zerolinecolor: COLOURS.grey };
  // Dates are in figures, which need no translation.
  const tickformatstops = [[null, 6e4, "%H:%M:%S<br>%Y-%m-%d"], [6e4, 8e7, "%H:%M<br>%Y-%m-%d"], [8e7, "M1", "%Y-%m-%d"], ["M1", "M6", "%Y-%m"], ["M6", null, "%Y"]]
    .map(([from, to, value]) => ({ dtickrange: [from, to], value }));
  const dates = xaxis?.type === "date" ? { tickformatstops, hoverformat: "%Y-%m-%d %H:%M" } : {};
  const canvas = element.querySelector(".canvas") ?? add(element, "div", "", "canvas");
  const keys = element.querySelector(".legend") ?? add(element, "p", "", "legend");
  keys.replaceChildren();
  for (const trace of legend ? traces : []) {
    add(keys, "span", trace.name).style.setProperty("--key", trace.line?.color ?? [trace.marker.color].flat()[0]);
  }
  canvas.style.height = `${height}px`;
  return Plotly.react(canvas, traces.map((trace) => ({ ...trace, name: plain(trace.name ?? "") })), {
    margin: { l: 10, r: 20, t: 10, b: 10 },
    font: { family: getComputedStyle(document.body).fontFamily, size: 12.5, color: "#1c2530" },
    showlegend: false,
    xaxis: { ...axis, ...dates, ...xaxis },
    yaxis: { ...axis, ticklabelstandoff: 6, ...yaxis },
    ...layout,
  }, { displayModeBar: false, responsive: true });
}

function emptyTable(element, className, headings = []) {
  element.replaceChildren();
  const table = add(add(element, "div", "", "scroll"), "table", "", className);
  const head = headings.length ? add(add(table, "thead"), "tr") : null;
  headings.forEach((heading, k) => add(head, "th", heading, k ? "n" : ""));
  return add(table, "tbody");
}

// Gives the place of a value, in percent, on a track that spans these values and 0.
function scaleOf(values) {
  const low = Math.min(0, ...values), width = Math.max(0, ...values) - low || 1;
  return (value) => (100 * (value - low)) / width;
}

function stretch(track, from, to, className) {
  const mark = add(track, "i", "", className);
  Object.assign(mark.style, { left: `${Math.min(from, to)}%`, width: `${Math.abs(to - from)}%` });
  return mark;
}

// `beside(line, k)` may add cells after a bar's name.
function bars(element, names, values, texts, headings = [], beside = () => {}) {
  const body = emptyTable(element, "bars", headings.length ? [...headings, ""] : []), at = scaleOf(values);
  names.forEach((name, k) => {
    const line = add(body, "tr");
    add(line, "td", name);
    beside(line, k);
    add(line, "td", texts[k], "n").dataset.value = values[k];
    stretch(add(add(line, "td", "", "bar"), "div"), at(0), at(values[k]), values[k] < 0 ? "less" : "");
  });
}

function heatmap(element, rows, columns, cells) {
  const body = emptyTable(element, "heatmap", ["", ...columns]);
  rows.forEach((name, k) => {
    const line = add(body, "tr");
    add(line, "td", name);
    for (const value of cells[k]) {
      const cell = add(line, "td", value === null ? "" : signed(value.toFixed(2)), "n");
      cell.style.background = `color-mix(in srgb, ${value < 0 ? COLOURS.red : "#4a86c8"} ${Math.abs(75 * value)}%, white)`;
    }
  });
}

// Shows the article that a selector names, also after Back or a reload, and `opens` it the first time.
function chooseArticle(selector, opens) {
  const articles = [...document.querySelectorAll("article")], opened = new Map();
  function show(index = selector?.selectedIndex ?? 0) {
    if (selector) {
      selector.selectedIndex = index;
      history.replaceState({ article: index }, "");
    }
    articles.forEach((article, k) => (article.hidden = k !== index));
    if (!opened.has(index)) opened.set(index, opens(articles[index], index));
    return opened.get(index);
  }
  selector?.addEventListener("change", () => show());
  addEventListener("hashchange", () => show());
  addEventListener("pageshow", () => setTimeout(show));
  show(articles[history.state?.article] ? history.state.article : undefined);
  return show;
}

// Draws every [data-chart] below `root`, one at a time so that the page stays responsive.
async function drawAll(root, charts) {
  for (const element of root.querySelectorAll("[data-chart]")) {
    if (await charts[element.dataset.chart](element) === false) element.parentElement.hidden = true;
    await new Promise((resume) => setTimeout(resume));
  }
  root.dataset.drawn = "";
}

// Paper cannot scroll, so a table of many periods is printed as several, each with the first column.
function splitForPrinting() {
  for (const copy of document.querySelectorAll("table.printed")) copy.remove();
  for (const table of document.querySelectorAll("table.by-period")) {
    const count = table.rows[0].cells.length - 1;
    table.classList.toggle("tools", count > PRINTED_PERIODS);
    for (let first = 1; count > PRINTED_PERIODS && first <= count; first += PRINTED_PERIODS) {
      const copy = Object.assign(table.cloneNode(true), { className: "small printed" });
      for (const row of copy.rows) row.replaceChildren(row.cells[0], ...[...row.cells].slice(first, first + PRINTED_PERIODS));
      table.before(copy);
    }
  }
}
