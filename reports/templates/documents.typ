// The report, a scorecard or one chart, from the JSON that reports/pdf.py hands over.
#let data = json(bytes(sys.inputs.data))
#let (navy, blue, pale, muted, wash) = ("#1f3a5f", "#2f6db3", "#b9d0ea", "#5d6b7a", "#f4f7fa").map(rgb)
#let tones = (stable: "#1d7a46", caution: "#9a5b00", reference_only: "#b0352b")

#set document(title: data.title)
#set page(paper: "a4", margin: (x: 20mm, y: 18mm))
#set text(size: 9.5pt, lang: data.language, fill: rgb("#1c2530"), font: (
  "Segoe UI", "Helvetica Neue", "Arial", "Noto Sans", "Liberation Sans", "DejaVu Sans",
  "Microsoft YaHei", "PingFang SC", "Noto Sans CJK SC", "WenQuanYi Micro Hei",
))
#show heading: set text(fill: navy)

#let track(start, end, mark) = box(width: 100%, height: 7pt, inset: (x: 3pt), {
  place(horizon, line(length: 100%, stroke: 0.4pt + pale))
  place(dx: start * 100%, rect(width: (end - start) * 100%, height: 7pt, fill: if mark == none { blue } else { pale }))
  if mark != none { place(horizon, dx: mark * 100% - 3pt, circle(radius: 3pt, fill: navy)) }
})

// How far along its axis a value lies.
#let along(axis, value) = (value - axis.ticks.first()) / (axis.ticks.last() - axis.ticks.first()) * 100%

#let scale-of(axis) = pad(x: 3pt, box(width: 100%, stroke: (top: 0.5pt + muted), {
  set text(size: 8pt)
  for (tick, label) in axis.ticks.zip(axis.labels) {
    place(dx: along(axis, tick), line(length: 3pt, angle: 90deg, stroke: 0.5pt + muted))
    place(dx: along(axis, tick) - 20pt, dy: 5pt, box(width: 40pt, align(center, label)))
  }
  pad(top: 17pt, bottom: 2pt, align(center, axis.title))
}))

#let bar-chart(bars, axis) = pad(right: 12pt, layout(page => grid(
  columns: (calc.min(page.width * 0.4, calc.max(..bars.map(bar => measure(bar.name).width)) + 1pt), auto, 1fr),
  column-gutter: 10pt, row-gutter: 6pt, align: (left + horizon, right + horizon, horizon),
  ..bars.map(bar => (par(leading: 0.3em, bar.name), bar.figure, track(bar.start, bar.end, bar.mark))).flatten(),
  [], [], scale-of(axis),
)))

// Lines differ in their dashes too, since a paper may be printed in grey.
#let strokes = (
  (navy, "solid"), (rgb("#c4553f"), "dashed"), (rgb("#4f9d8f"), "dotted"), (rgb("#d39a2f"), "dash-dotted"),
  (blue, "densely-dashed"), (rgb("#8a6bb1"), "densely-dotted"), (muted, "loosely-dashed"), (black, "loosely-dotted"),
).map(((paint, dash)) => stroke(paint: paint, dash: dash, thickness: 1.2pt))

#let line-chart((across, periods, series), axis) = {
  set text(size: 8pt)
  let x(k) = (k + 0.5) / periods.len() * 100%
  let y(value) = 100% - along(axis, value)
  pad(left: 48pt, right: 8pt, top: 6pt, bottom: 24pt, block(width: 100%, height: 140pt, stroke: (left: 0.5pt + muted, bottom: 0.5pt + muted), {
    place(dx: -46pt, rotate(-90deg, reflow: true, box(width: 140pt, align(center, axis.title))))
    place(dy: 100% + 17pt, box(width: 100%, align(center, across)))
    for (tick, label) in axis.ticks.zip(axis.labels) {
      place(dy: y(tick), line(length: 100%, stroke: 0.4pt + pale))
      place(dx: -44pt, dy: y(tick) - 3pt, box(width: 40pt, align(right, label)))
    }
    for k in range(0, periods.len(), step: calc.ceil(periods.len() / 12)) {
      place(dx: x(k) - 25pt, dy: 100% + 5pt, box(width: 50pt, align(center, periods.at(k))))
    }
    for ((_, values), own) in series.zip(strokes) {
      for (k, value) in values.enumerate().filter(((_, value)) => value != none) {
        place(dx: x(k) - 1.8pt, dy: y(value) - 1.8pt, circle(radius: 1.8pt, fill: own.paint))
        if k > 0 and values.at(k - 1) != none { place(line(start: (x(k - 1), y(values.at(k - 1))), end: (x(k), y(value)), stroke: own)) }
      }
    }
  }))
  if series.len() > 1 { align(center, series.zip(strokes).map((((name, _), own)) => box[#box(baseline: -3pt, line(length: 20pt, stroke: own)) #name]).join(h(12pt))) }
}

#let chart(own) = if own.lines == none { bar-chart(own.bars, own.axis) } else { line-chart(own.lines, own.axis) }

// Rules above, below the headings, and at the foot. Columns without a width share what numbers leave.
#let three-lines(columns, size, inset) = {
  set text(size: size)
  let longest(column) = calc.max(4, ..column.cells.map(cell => calc.min(cell.len(), 40)))
  table(
    columns: columns.map(each => if "width" in each { each.width } else if each.numeric { auto } else { (longest(each) + 6) * 1fr }),
    align: columns.map(each => horizon + if each.numeric { right } else { left }),
    stroke: none, inset: inset,
    table.header(table.hline(stroke: 1pt), ..columns.map(each => strong(each.heading)), table.hline(stroke: 0.5pt)),
    ..range(columns.first().cells.len()).map(row => columns.map(each => each.cells.at(row))).flatten(),
    table.hline(stroke: 1pt),
  )
}

#let report() = {
  set page(numbering: "1")
  title(text(fill: navy, data.title))
  for each in data.blocks {
    let caption = [#data.words.at(each.kind, default: "") #each.number#h(0.8em)#each.text]
    if each.kind == "heading" { heading(level: 1, each.text) }
    else if each.kind == "heading_on_new_page" { pagebreak(); heading(level: 1, each.text) }
    else if each.kind == "subheading" { heading(level: 2, each.text) }
    else if each.kind == "paragraph" { par(each.text) }
    else if each.kind == "item" { list.item(each.text) }
    else if each.kind == "table" {
      block(sticky: true, width: 100%, above: 1.6em, below: 0.7em, align(center, strong(caption)))
      let columns = each.table.zip(each.fit.widths).map(((column, share)) => column + (width: share * 100%))
      // The fit is for Word's serif type, which is narrower than this.
      three-lines(columns, each.fit.size * 0.88pt, (x: each.fit.margin * 170mm, y: 3.5pt))
    } else { block(breakable: false, above: 1.6em, { chart(each); align(center, strong(caption)) }) }
  }
}

#let part(own) = {
  heading(level: 3, own.heading)
  if own.sentence != "" { par(own.sentence) }
  list(..own.items)
  let places = (heading: data.places, numeric: false, width: 56pt, cells: own.places.map(each => track(0, 0, each)))
  if own.table != () { three-lines(own.table + if own.places != () { (places,) }, 7.5pt, (x: 4pt, y: 2.8pt)) }
  text(size: 7.5pt, fill: muted, own.notes.join(linebreak()))
}

#let card() = {
  let (tiles, tone, notice, sides, parts) = data.card
  set page(margin: 14mm)
  set text(size: 8.5pt)
  set par(spacing: 0.8em)
  block(width: 100%, fill: navy, inset: 10pt, text(fill: white)[#data.kicker \ #text(size: 16pt, strong(data.title))])
  grid(columns: (1fr,) * tiles.len(), gutter: 6pt, fill: wash, inset: 7pt, ..tiles.map(((name, figure, notes)) => [
    #text(fill: muted, name) \ #text(size: 15pt, fill: blue, strong(figure)) \ #text(size: 7.5pt, fill: muted, notes.join(linebreak()))
  ]))
  block(width: 100%, inset: 7pt, fill: rgb(tones.at(tone)).lighten(90%), stroke: (left: 3pt + rgb(tones.at(tone))), notice)
  grid(columns: (1fr, 1fr), gutter: 10pt, ..sides.map(part))
  parts.map(part).join()
}

#if data.kind == "report" { report() } else if data.kind == "card" { card() } else {
  page(width: 160mm, height: auto, margin: 2mm, chart(data.figure))
}
