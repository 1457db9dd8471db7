// Lists the text that lies outside the page or a cell of its own, or on top of other text.
() => {
  const boxes = [], found = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    const parent = node.parentElement, range = document.createRange(), pane = parent.closest(".tall, .scroll");
    if (!node.data.trim() || !parent.checkVisibility() || parent.closest("#js-plotly-tester, .rotated")) continue;
    if (parent.closest("text")?.getAttribute("transform")?.match(/rotate\((?!0,)/)) continue;
    range.selectNodeContents(node);
    for (const box of range.getClientRects()) {
      const cell = parent.closest("td, th, .card, svg")?.getBoundingClientRect() ?? { left: 0, right: innerWidth };
      if (box.left < cell.left - 1 || box.right > cell.right + 1) found.push(`cut: ${node.data}`);
      const lower = parent.closest(".tall")?.getBoundingClientRect().bottom ?? Infinity;
      // The cells of many periods scroll away under the first one.
      const first = parent.closest(".by-period tr")?.cells[0];
      if (first && !first.contains(parent) && box.left < first.getBoundingClientRect().right) continue;
      if (box.bottom <= lower && !(pane && box.right > innerWidth)) boxes.push([box, node]);
    }
  }
  boxes.sort(([a], [b]) => a.top - b.top);
  boxes.forEach(([a, first], k) => {
    for (let j = k + 1; j < boxes.length && boxes[j][0].top < a.bottom - 5; j++) {
      const [b, second] = boxes[j];
      if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1) found.push(`${first.data} / ${second.data}`);
    }
  });
  return document.documentElement.scrollWidth > innerWidth ? ["too wide", ...found] : found;
}
