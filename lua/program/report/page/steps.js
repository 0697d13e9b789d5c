// The table of steps.
const FIRST_ROWS = 15;
const NAMED_NODES = 4;

function otherNodes(step) {
  const names = new Set(step.nodes.map((index) => titleOf(nodes[index])));
  const others = [...names].filter((name) => name !== step.name).map((name) => shortened(name, 20));
  const more = others.length > NAMED_NODES ? ` and ${others.length - NAMED_NODES} more` : "";
  return [placeOf(nodes[step.main_node] ?? {}),
    others.slice(0, NAMED_NODES).join(", ") + more].filter(Boolean).join(" · ");
}

/** Numbers sort downwards, but for the step's own. */
const columns = [
  { name: "#", isNumber: true, key: (step) => step.index, cell: (step) => step.index },
  { name: "Nodes", key: (step) => step.name, cell: (step) => [
    stepLink(step, shortened(step.name, 44)), step.advisories.map((one) => html("code.badge", one.code)),
      html("small", otherNodes(step))] },
  { name: "Kernel", key: (step) => step.kernel, cell: (step) => [
    html("span.whole", html("i.dot", { style: `background:${colourOf(step.kernel)}` }), step.kernel),
    html("small", { title: step.slow }, step.isa, step.jit && ", JIT", step.slow && ", generic")] },
  { name: "Time", isNumber: true, key: (step) => -step.time_us, cell: (step) => [
    time(step.time_us), html("small", meter(heatOf(step), "var(--hot)"), percent(shareOfRun(step)))] },
  { name: "Bytes", isNumber: true, key: (step) => -step.bytes, cell: (step) =>
    [bytes(step.bytes), html("small", step.level)] },
  { name: "Operations", isNumber: true, key: (step) => -step.operations, cell: (step) => amount(step.operations) },
  { name: "Of the limit", isNumber: true, key: (step) => -step.share, cell: (step) => step.bound && [
    meter(step.share, "var(--accent)"), percent(step.share), html("small", step.bound)] },
  { name: "Why it did not fuse", key: (step) => step.unfused_code, cell: (step) => step.unfused &&
    html("span.reason", "With ", stepLink(steps[step.neighbour]), `: ${step.unfused}`) },
];

function showSteps() {
  const body = html("tbody");
  const more = html("button", { onclick: () => list({ most: shown.most * 30 }) });
  const headings = columns.map((column) =>
    html(column.isNumber ? "th.figure" : "th", html("button.link", { onclick: () => list({ column }) }, column.name)));
  const shown = { column: columns[steps.length > FIRST_ROWS ? 3 : 0], words: "", most: FIRST_ROWS };

  function list(change) {
    const { column, words, most } = Object.assign(shown, change);
    const rows = steps.filter((step) => stepMatches(step, words))
      .sort((a, b) => (column.key(a) > column.key(b)) - (column.key(a) < column.key(b)));
    body.replaceChildren(...rows.slice(0, most).map((step) =>
      html("tr", columns.map(({ isNumber, cell }) => html(isNumber ? "td.figure" : "td", cell(step))))));
    headings.forEach((heading, i) => heading.classList.toggle("sorted", columns[i] === column));
    more.textContent = `Show more of the ${counted(rows.length, "step")}`;
    more.hidden = rows.length <= most;
  }

  listen("search", (words) => list({ words }));
  fill("steps", steps.length > FIRST_ROWS && html("div.tools", searchBox()),
    html("div.card.scrolls", html("table", html("thead", html("tr", headings)), body)),
      html("p", more)).hidden = !steps.length;
  list({});
}
