const PAGE_ROWS = 60, PRINTED_ROWS = 1000;

function addChange(line, change) {
  if (change > 0) add(line, "td", `▲ ${change}`, "n up");
  else if (change < 0) add(line, "td", `▼ ${-change}`, "n down");
  else add(line, "td", change === 0 ? "=" : "", "n muted");
}

// The rows whose name or id has this text; one that is just that comes first.
function matches(group, text) {
  const sought = text.trim().toLowerCase(), rows = [...group.names.keys()];
  if (!sought) return rows;
  group.searched ??= group.names.map((name, row) => `\n${name}\n${group.ids?.[row] ?? ""}\n`.toLowerCase());
  const isExact = (row) => group.searched[row].includes(`\n${sought}\n`);
  return rows.filter((row) => group.searched[row].includes(sought)).sort((a, b) => isExact(b) - isExact(a));
}

class Group {
  // `elsewhere(text)` says where else on the page a text is found.
  constructor(article, data, texts, elsewhere) {
    Object.assign(this, data, { article, texts, elsewhere, chosen: 0, limit: PAGE_ROWS, atFoot: false });
    this.charts = chartsOf(this);
    this.search = article.querySelector("input[type=search]");
    this.search.oninput = () => this.list(PAGE_ROWS, false);
    article.querySelector(".more").onclick = () => this.list(this.limit * 5);
    article.querySelector(".foot").onclick = () => this.list(PAGE_ROWS, true);
    article.querySelector(".top").onclick = () => this.list(PAGE_ROWS, false);
    addEventListener("beforeprint", () => {
      this.list(Math.max(this.limit, PRINTED_ROWS));
      splitForPrinting();
    });
    this.list(PAGE_ROWS);
    if (this.model) this.updateTrial = whatIf(article.querySelector(".what-if"), this);
    for (const heading of article.querySelectorAll("section:not(.conclusion) > h2")) {
      const link = add(article.querySelector("nav"), "a", heading.dataset.contents ?? heading.textContent, heading.closest(".tools") ? "tools" : "");
      heading.id = `part-${document.querySelectorAll("nav a").length}`;
      link.href = `#${heading.id}`;
    }
  }

  rank(row) {
    return row + 1 - this.behind[row];
  }

  list(limit, atFoot = this.atFoot) {
    const found = matches(this, this.search.value), rows = atFoot ? found.slice(-limit) : found.slice(0, limit), part = (name) => this.article.querySelector(name);
    Object.assign(this, { limit, atFoot });
    part(".ranking tbody").replaceChildren(...rows.map((row) => this.line(row)));
    part(".showing").textContent = fill(this.texts[atFoot ? "showing_last" : "showing"], { shown: number(rows.length), total: number(found.length) });
    part(".paging").hidden = found.length <= limit;
    const text = this.search.value.trim(), said = found.length ? [fill(this.texts.printed_search, { text })] : [fill(this.texts.no_match, { text }), this.elsewhere(text)];
    part(".searched").textContent = text ? said.join(" ") : "";
    this.followed = new Set([this.chosen, ...(text ? rows : [])]);
    this.updateTrial?.();
    part(".foot").hidden = atFoot;
    part(".top").hidden = !atFoot;
    if (this.history) this.listYears(rows.filter((row) => this.history.ranks[row]));
  }

  listYears(rows) {
    const { periods, ranks, scores, grades } = this.history, body = emptyTable(this.article.querySelector(".years"), "small by-period", [this.texts.entity, ...periods]);
    for (const row of rows) {
      const line = add(body, "tr");
      add(line, "td", this.names[row]);
      ranks[row].forEach((rank, k) => {
        const cell = add(line, "td", number(rank), "n");
        if (grades?.[row][k]) add(cell, "b", ` ${grades[row][k]}`);
        add(cell, "small", scores[row][k]?.toFixed(this.pointDecimals) ?? "");
      });
    }
  }

  line(row) {
    const line = document.createElement("tr"), isRanked = row < this.scores.length;
    add(line, "td", isRanked ? this.rank(row) : "–", "n");
    add(line, "td", this.names[row]).title = this.ids?.[row] ?? "";
    if (!isRanked) {
      add(line, "td", this.texts[this.statuses[row - this.scores.length]], "muted").colSpan = 5 + this.beside.length + Boolean(this.grades);
      return line;
    }
    const rank = this.rank(row);
    if (this.grades) add(add(line, "td", this.grades[row], "grade"), "span", this.chances.length ? ` ${this.chances[row]}%` : "", "muted");
    if (!this.pointChanges) add(line, "td", signed(this.scores[row].toFixed(this.decimals)), "n extra");
    add(line, "td", this.points[row].toFixed(this.pointDecimals), "n");
    if (this.pointChanges) add(line, "td", withSign(this.pointChanges[row], this.pointDecimals), "n extra");
    addChange(line, this.change[row]);
    for (const [key, cells] of this.beside) {
      if (key === "like_for_like") addChange(line, cells[row]);
      else add(line, "td", cells[row]?.toLocaleString("en") ?? "", "n muted");
      line.lastChild.classList.add("extra");
    }
    const low = rank - (this.up[row] ?? 0), high = rank + (this.down[row] ?? 0);
    add(line, "td", this.up.length ? (low < high ? `${low}–${high}` : low) : "", "n");
    // The track spans the rows on show, or a long ranking's ranges would all be dots at its end.
    const span = this.search.value ? this.count : Math.min(this.count, 1.2 * this.limit), first = this.atFoot ? this.count - span + 1 : 1;
    const at = (place) => Math.min(Math.max((100 * (place - first)) / (span - 1), 0), 100), track = add(add(line, "td", "", "wide"), "div", "", "track");
    stretch(track, at(low), at(high), "");
    add(track, "b").style.left = `${at(rank)}%`;
    line.tabIndex = 0;
    line.classList.toggle("selected", row === this.chosen);
    line.onclick = () => this.choose(row);
    onEnter(line, () => this.choose(row));
    return line;
  }

  async choose(row) {
    const hadFocus = document.activeElement.matches(".ranking tr");
    this.chosen = row;
    this.list(this.limit);
    // The rows were made anew, and the keyboard must go on from the same place.
    if (hadFocus) this.article.querySelector(".ranking .selected").focus({ preventScroll: true });
    await plotly;
    for (const element of this.article.querySelectorAll("[data-chart=why], [data-chart$=rend]")) await this.charts[element.dataset.chart](element);
    this.article.querySelector(".why").scrollIntoView({ behavior: "smooth" });
  }

  async gapsOf(row) {
    const p = this.indicators.length;
    if (Array.isArray(this.gaps)) return this.gaps.slice(row * p, (row + 1) * p);
    const bytes = (this.bytes ??= new Uint8Array(await (await unpack(this.gaps.packed)).arrayBuffer()));
    return this.indicators.map((_, k) => (bytes[row * p + k] + 256 * bytes[bytes.length / 2 + row * p + k] - 32896) * this.gaps.step);
  }
}

const plotly = loadPlotly();
loadData().then((data) => {
  const show = chooseArticle(document.getElementById("group"), (article, index) => {
    const group = new Group(article, data.groups[index], data.texts, elsewhere);
    onEnter(group.search, () => find(group.search.value, index));
    plotly.then(() => drawAll(article, group.charts));
    return group;
  });

  function elsewhere(text) {
    const other = data.groups.find((group) => matches(group, text).length), [row] = matches(data.ungrouped, text);
    if (other) return fill(data.texts.found_in, { group: other.name });
    return row === undefined ? "" : fill(data.texts.too_few_in, { name: data.ungrouped.names[row], group: data.ungrouped.groups[row] });
  }

  // In the group on show, or else in the first that has a match.
  function find(text, shown) {
    const index = [shown, ...data.groups.keys()].find((k) => matches(data.groups[k], text).length);
    if (index === undefined) return;
    const left = show(shown);
    left.search.value = "";
    left.list(PAGE_ROWS, false);
    const group = show(index), [row] = matches(group, (group.search.value = text));
    group.search.focus({ preventScroll: true });
    if (row < group.scores.length) group.choose(row);
    else group.list(PAGE_ROWS, false);
  }
});
