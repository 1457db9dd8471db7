const PAGE_ROWS = 60, MOST_BARS = 40, TREND_LEADERS = 5;

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

const signed = (text) => text.replace("-", "−");

function addChange(line, change) {
  const text = change ? `${change > 0 ? "▲" : "▼"} ${Math.abs(change)}` : change === 0 ? "=" : "";
  add(line, "td", text, `n ${change > 0 ? "up" : change < 0 ? "down" : "muted"}`);
}

class Group {
  constructor(article, data, texts) {
    Object.assign(this, data, { article, texts, chosen: 0, limit: PAGE_ROWS });
    this.labels = this.charted.map((k) => label(this.indicators[k]));
    this.search = article.querySelector("input");
    this.search.oninput = () => this.list(PAGE_ROWS);
    article.querySelector("button").onclick = () => this.list(this.limit * 5);
    this.list(PAGE_ROWS);
  }

  rank(row) {
    return row + 1 - this.behind[row];
  }

  list(limit) {
    const sought = this.search.value.trim().toLowerCase(), found = [];
    this.searched ??= sought ? this.names.map((name, row) => `${name} ${this.ids?.[row] ?? ""}`.toLowerCase()) : null;
    this.names.forEach((_, row) => (!sought || this.searched[row].includes(sought)) && found.push(row));
    this.limit = limit;
    this.article.querySelector(".ranking tbody").replaceChildren(...found.slice(0, limit).map((row) => this.line(row)));
    const counts = { shown: Math.min(limit, found.length), total: found.length };
    this.article.querySelector(".showing").textContent = this.texts.showing.replace(/{(\w+)}/g, (_, key) => counts[key].toLocaleString("en"));
    this.article.querySelector("button").hidden = found.length <= limit;
  }

  line(row) {
    const line = document.createElement("tr"), isRanked = row < this.scores.length;
    add(line, "td", isRanked ? this.rank(row) : "–", "n");
    add(line, "td", this.names[row]).title = this.ids?.[row] ?? "";
    if (!isRanked) {
      add(line, "td", this.texts[this.statuses[row - this.scores.length]], "muted").colSpan = 5 + this.beside.length;
      return line;
    }
    const [at60, at100] = this.ends, score = this.scores[row], rank = this.rank(row);
    const decimals = Math.min(Math.max(3 - Math.floor(Math.log10(at100 - at60 || 1)), 0), 12);
    add(line, "td", signed(score.toFixed(decimals)), "n");
    add(line, "td", (at100 > at60 ? 60 + (40 * (score - at60)) / (at100 - at60) : 80).toFixed(1), "n");
    addChange(line, this.change[row]);
    for (const [key, cells] of this.beside) {
      if (key === "like_for_like") addChange(line, cells[row]);
      else add(line, "td", cells[row]?.toLocaleString("en") ?? "", "n muted");
    }
    const low = rank - (this.up[row] ?? 0), high = rank + (this.down[row] ?? 0);
    add(line, "td", this.up.length ? (low < high ? `${low}–${high}` : low) : "", "n");
    // The track spans the rows on show, or a long ranking's ranges would all be dots at its start.
    const last = this.search.value ? this.count : Math.min(this.count, 1.2 * this.limit);
    const at = (place) => Math.min((100 * (place - 1)) / (last - 1), 100), track = add(add(line, "td"), "div", "", "track");
    Object.assign(add(track, "i").style, { left: `${at(low)}%`, width: `${at(high) - at(low)}%` });
    add(track, "b").style.left = `${at(rank)}%`;
    line.tabIndex = 0;
    line.classList.toggle("selected", row === this.chosen);
    line.onclick = () => this.choose(row);
    line.onkeydown = (event) => event.key === "Enter" && this.choose(row);
    return line;
  }

  async choose(row) {
    this.chosen = row;
    this.list(this.limit);
    await plotly;
    for (const chart of ["why", "trend"]) await this.charts[chart](this.article.querySelector(`[data-chart=${chart}]`));
    this.article.querySelector(".why").scrollIntoView({ behavior: "smooth" });
  }

  async gapsOf(row) {
    const p = this.indicators.length;
    if (Array.isArray(this.gaps)) return this.gaps.slice(row * p, (row + 1) * p);
    const bytes = (this.bytes ??= new Uint8Array(await (await unpack(this.gaps.packed)).arrayBuffer()));
    return this.indicators.map((_, k) => (bytes[row * p + k] + 256 * bytes[bytes.length / 2 + row * p + k] - 32896) * this.gaps.step);
  }

  charts = {
    why: async (element) => {
      const row = this.chosen, gaps = await this.gapsOf(row), p = gaps.length;
      this.article.querySelector(".chosen").textContent = this.names[row];
      const order = [...gaps.keys()].sort((a, b) => Math.abs(gaps[b]) - Math.abs(gaps[a])).slice(0, MOST_BARS).sort((a, b) => gaps[b] - gaps[a]);
      const value = (k) => (this.values ? `  <b>${label(`${this.values[row * p + k].toLocaleString("en", { maximumSignificantDigits: 5 })} ${this.units[k]}`.trim())}</b>` : "");
      const texts = order.map((k) => signed((gaps[k] > 0 ? "+" : "") + gaps[k].toPrecision(2)));
      return bars(element, order.map((k) => label(this.indicators[k]) + value(k)), order.map((k) => gaps[k]), texts);
    },

    trend: (element) => {
      if (!this.history) return false;
      const rows = [...new Set([...Array(TREND_LEADERS).keys(), this.chosen])].filter((row) => this.history.ranks[row]);
      const shades = ["#2f6db3", "#4f9d8f", "#d39a2f", "#8a6bb1", "#7d8b99"];
      const traces = rows.map((row) => ({
        y: this.history.ranks[row], name: label(this.names[row]), mode: "lines+markers",
        line: row === this.chosen ? { color: COLOURS.navy, width: 3.5 } : { color: shades[row], width: 1.4 },
      }));
      const worst = Math.max(...traces.flatMap((trace) => trace.y)), step = Math.ceil(worst / 10);
      const yaxis = { range: [worst + step / 2, 1 - step / 2], tick0: 1, dtick: step, zeroline: false, title: { text: this.texts.rank } };
      return plot(element, traces, 320, { showlegend: true, xaxis: namedAxis(this.history.periods.map((each) => label(each))), yaxis });
    },

    weights: (element) => {
      const order = this.charted.toSorted((a, b) => this.weights[b] - this.weights[a]), weights = order.map((k) => this.weights[k]);
      const texts = weights.map((weight) => signed(`${(100 * weight).toFixed(1)}%`));
      return bars(element, order.map((k) => label(this.indicators[k])), weights, texts, { tickformat: "~%" });
    },

    correlations: (element) => heatmap(element, this.labels, this.labels, this.correlations, { tickangle: -35 }),

    scree: (element) => {
      let total = 0;
      const x = this.shares.map((_, j) => j + 1), colour = x.map((j) => (j <= this.retained ? COLOURS.blue : COLOURS.pale));
      const traces = [
        { type: "bar", x, y: this.shares, name: this.texts.share, marker: { color: colour } },
        { x, y: this.shares.map((share) => (total += share)), name: this.texts.cumulative, mode: "lines+markers", line: { color: COLOURS.navy } },
      ];
      const xaxis = { dtick: Math.ceil(x.length / 20), showgrid: false, title: { text: this.texts.component } };
      return plot(element, traces, 280, { showlegend: true, xaxis, yaxis: { tickformat: ".0%", range: [0, 1.05] } });
    },

    loadings: (element) => {
      const most = Math.floor(78 / Math.max(this.componentNames.length, 3));
      const names = this.componentNames.map(([name, ...chief]) => [`<b>${label(name)}</b>`, ...chief.map((each) => label(each, most))].join("<br>"));
      return names.length > 0 && heatmap(element, this.labels, names, this.loadings, { side: "top", tickangle: 0 });
    },

    boxes: (element) => {
      const part = (k) => this.boxes.map((each) => each.box[k]), all = (get) => this.boxes.flatMap(get);
      const traces = [
        { type: "box", orientation: "h", y: [...this.boxes.keys()], lowerfence: part(0), q1: part(1), median: part(2), q3: part(3), upperfence: part(4), line: { color: COLOURS.navy, width: 1 }, fillcolor: COLOURS.pale, hoverinfo: "skip" },
        { mode: "markers", x: all((each) => each.outside), y: all((each, k) => each.outside.map(() => k)), text: all((each) => each.who.map((who) => label(who, 80))), hoverinfo: "text", marker: { color: COLOURS.red, size: 6 } },
      ];
      return plot(element, traces, 45 + 26 * this.boxes.length, { yaxis: namedAxis(this.labels, { autorange: "reversed" }) });
    },

    distances: (element) => {
      if (!this.distances) return false;
      const { who, ranks, values, limit } = this.distances, named = Math.max(limit, values.toSorted((a, b) => b - a)[5] ?? 0);
      const trace = {
        mode: "markers+text", x: ranks, y: values, hovertext: who.map((each) => label(each, 80)), hoverinfo: "text+y", textposition: "top center", cliponaxis: false,
        text: who.map((each, k) => (values[k] > named ? label(each) : "")), marker: { size: 6, color: values.map((value) => (value > limit ? COLOURS.red : COLOURS.blue)) },
      };
      const shapes = [{ type: "line", xref: "paper", x0: 0, x1: 1, y0: limit, y1: limit, line: { color: COLOURS.red, width: 1, dash: "dash" }, label: { text: this.texts.limit, textposition: "end" } }];
      return plot(element, [trace], 280, { shapes, xaxis: { zeroline: false, title: { text: this.texts.rank } }, yaxis: { range: [0, 1.15 * Math.max(limit, ...values)] } });
    },
  };
}

const plotly = loadPlotly();
loadData().then((data) => {
  const articles = [...document.querySelectorAll("article")], opened = new Set();
  async function show(index) {
    articles.forEach((article, k) => (article.hidden = k !== index));
    if (opened.has(index)) return;
    opened.add(index);
    const group = new Group(articles[index], data.groups[index], data.texts);
    await plotly;
    await drawAll(articles[index], group.charts);
  }
  document.getElementById("group")?.addEventListener("change", (event) => show(Number(event.target.value)));
  show(0);
});
