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

function whatIf(section, group) {
  const body = section.querySelector(".trial tbody"), note = section.querySelector(".trial .muted"), controls = [];

  function update() {
    for (const { member, box, slider } of controls) {
      const sign = member.weight < 0 ? -1 : 1;
      member.trial = box.checked ? sign * slider.valueAsNumber : 0;
    }
    const scores = scoresOf(group.model), order = [...(scores ?? []).keys()].sort((a, b) => scores[b] - scores[a]);
    const tolerance = 1e-10 * (scores?.[order[0]] - scores?.[order.at(-1)]);
    for (const { member, output } of controls) output.textContent = signed(`${(100 * member.share).toFixed(1)}%`);
    body.replaceChildren();
    let rank = 0;
    order.slice(0, TRIAL_ROWS).forEach((row, place) => {
      if (!place || scores[order[place - 1]] - scores[row] > tolerance) rank = place + 1;
      const line = add(body, "tr");
      add(line, "td", rank, "n");
      add(line, "td", group.names[row]);
      add(line, "td", group.rank(row), "n muted");
      addChange(line, group.rank(row) - rank);
    });
    if (!scores) note.textContent = group.texts.no_weights;
    else note.textContent = order.length > TRIAL_ROWS ? fill(group.texts.showing, { shown: TRIAL_ROWS, total: number(order.length) }) : "";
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
}
