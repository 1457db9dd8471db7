// The ranking under other weights. It scores as methods/aggregation.py does, and a test holds it to that.
const GEOMETRIC_FLOOR = 0.01, TRIAL_ROWS = 200;

const AGGREGATIONS = {
  sum: (members, row) => members.reduce((total, { share, values }) => total + share * values[row], 0),

  geometric: (members, row) => Math.exp(members.reduce((total, { share, values, ends: [low, high] }) => {
    const lifted = low > 0 ? low : high > low ? GEOMETRIC_FLOOR * (high - low) : 1, value = values[row] + lifted - low;
    return total + share * (Math.log(Math.max(value, lifted)) + Math.min(value - lifted, 0) / lifted);
  }, 0)),

  topsis(members, row) {
    const distance = (gap) => Math.hypot(...members.map((member) => member.share * Math.max(gap(member), 0)));
    const fromBest = distance(({ values, ends }) => ends[1] - values[row]), fromWorst = distance(({ values, ends }) => values[row] - ends[0]);
    return fromWorst / (fromBest + fromWorst) || 0;
  },
};

function extremes(values) {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

// A node's scores under the `trial` weights, or null if none of its members counts. Sets each member's `share`.
function scoresOf(node) {
  if (node.scaled) return node.scaled;
  const members = [];
  for (const member of node.members) {
    // A dimension without weight is scored too, since its own members' shares are on show.
    const values = scoresOf(member);
    member.share = 0;
    if (values && member.trial) members.push({ member, values, ends: member.refitted ? extremes(values) : member.ends });
  }
  if (!members.length) return null;
  const total = members.reduce((sum, { member }) => sum + Math.abs(member.trial), 0);
  for (const each of members) each.share = each.member.share = each.member.trial / total;
  return members[0].values.map((_, row) => AGGREGATIONS[node.aggregation](members, row));
}

// What is ranked: the scores with any bonuses and penalties, rounded if the spec says so, as in methods/marks.py.
function meritsOf(scores, { perPoint, bonus, decimals, ends }) {
  const [low, high] = ends ?? extremes(scores);
  return scores.map((score, row) => {
    const shown = (perPoint ? score / perPoint : high > low ? 60 + (40 * (score - low)) / (high - low) : 80) + (bonus[row] ?? 0);
    const held = perPoint ? Math.min(Math.max(shown, 0), 100) : shown;
    return decimals === null ? held : Math.floor((held + 1e-9) * 10 ** decimals + 0.5);
  });
}

// The trial's weights as a spec states them, or null if one is below zero. JSON is YAML too.
function specLines(root, { scaling, absent }) {
  const nodes = (node) => (node.members ? [node, ...node.members.flatMap(nodes)] : []), quoted = JSON.stringify;
  if (nodes(root).some((node) => node.members.some((member) => member.trial < 0))) return null;
  function weights(node) {
    // The members of a dimension that counts for nothing may have no weight either, which a spec would refuse.
    const isIdle = node.members.every((member) => !member.share);
    const pairs = node.members.map((member) => [member.name, isIdle ? 1 : Number((100 * member.share).toPrecision(6))]);
    return `{${[...pairs, ...absent[node.name].map((name) => [name, 0])].map(([name, weight]) => `${quoted(name)}: ${weight}`).join(", ")}}`;
  }
  const dimensions = nodes(root).slice(1).map((node) => {
    const members = quoted([...node.members.map((member) => member.name), ...absent[node.name]]);
    const label = node.label === node.name ? "" : `, label: ${quoted(node.label)}`;
    return `  ${quoted(node.name)}: {members: ${members}, method: manual, weights: ${weights(node)}, aggregation: ${node.aggregation}${label}}`;
  });
  return ["method: manual", `weights: ${weights(root)}`, `scaling: ${scaling}`, ...(dimensions.length ? ["dimensions:", ...dimensions] : [])].join("\n");
}

// Returns the function that ranks again, and lists the leaders and those that the group has `followed`.
function whatIf(section, group) {
  const body = section.querySelector(".trial tbody"), note = section.querySelector(".trial .muted"), controls = [];

  function update() {
    for (const { member, box, slider } of controls) {
      const sign = member.weight < 0 ? -1 : 1;
      member.trial = box.checked ? sign * slider.valueAsNumber : 0;
    }
    const computed = scoresOf(group.model), scores = computed && meritsOf(computed, group.marking);
    section.querySelector(".spec-lines").textContent = scores ? (specLines(group.model, group.marking) ?? group.texts.no_spec_lines) : "";
    const order = [...(scores ?? []).keys()].sort((a, b) => scores[b] - scores[a]);
    const tolerance = 1e-10 * (scores?.[order[0]] - scores?.[order.at(-1)]);
    for (const { member, output } of controls) output.textContent = signed(`${(100 * member.share).toFixed(1)}%`);
    body.replaceChildren();
    let rank = 0;
    order.forEach((row, place) => {
      if (!place || scores[order[place - 1]] - scores[row] > tolerance) rank = place + 1;
      if (place >= TRIAL_ROWS && !group.followed.has(row)) return;
      // One from further down is pinned above the leaders, where it can be seen.
      const line = add(body, "tr", "", place >= TRIAL_ROWS ? "selected" : "");
      if (place >= TRIAL_ROWS) body.insertBefore(line, body.querySelector("tr:not(.selected)"));
      add(line, "td", rank, "n");
      add(line, "td", group.names[row]);
      add(line, "td", group.rank(row), "n muted");
      addChange(line, group.rank(row) - rank);
    });
    if (!scores) note.textContent = group.texts.no_weights;
    else note.textContent = order.length > TRIAL_ROWS ? fill(group.texts.trial_cut, { shown: TRIAL_ROWS, total: number(order.length) }) : "";
  }

  function addControls(node, depth) {
    const total = node.members.reduce((sum, member) => sum + Math.abs(member.weight), 0) || 1;
    for (const member of node.members) {
      const line = add(section.querySelector(".sliders"), "div"), name = add(line, "label"), box = add(name, "input");
      const slider = add(line, "input"), output = add(line, "output"), published = (100 * Math.abs(member.weight)) / total;
      name.append(member.label);
      name.style.paddingLeft = `${depth}em`;
      box.type = "checkbox";
      Object.assign(slider, { type: "range", min: 0, max: Math.min(100, Math.max(400 / node.members.length, 2 * published)), step: "any", ariaLabel: member.label });
      controls.push({ member, box, slider, output, published });
      box.oninput = slider.oninput = update;
      if (member.members) addControls(member, depth + 1);
    }
  }

  function reset() {
    for (const { box, slider, published } of controls) {
      box.checked = true;
      slider.value = published;
    }
    update();
  }

  addControls(group.model, 0);
  section.querySelector(".reset").onclick = reset;
  reset();
  return update;
}
