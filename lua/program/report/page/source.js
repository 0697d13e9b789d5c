// The advisories, and the source lines that they and the steps belong to.
const EXCERPT_LINES = 2;

function codeLine([number, text], marked, ...extra) {
  return html(marked ? "div.line.marked" : "div.line", html("span.number", number), html("code", text), extra);
}

function advisoryCard(advisory) {
  const lines = data.sources.find((source) => source.file === advisory.file)?.lines ?? [];
  const excerpt = advisory.line ? lines.filter(([number]) => Math.abs(number - advisory.line) <= EXCERPT_LINES) : [];
  return html(`article.card.advisory.${advisory.severity}`,
    html("div",
      html("p.heading", html("code.badge", advisory.code), html("b", advisory.node),
        html("span.quiet", advisory.cost_us > 0 && `about ${time(advisory.cost_us)} a run`),
        advisory.step && stepLink(advisory.step)),
      html("p", advisory.message),
      html("p", html("b.fix", "Fix "), advisory.fix)),
    excerpt.length > 0 && html("div.code", html("div.file", placeOf(advisory)),
      excerpt.map((line) => codeLine(line, line[0] === advisory.line))));
}

function showAdvisories() {
  fill("advisories", data.advisories.map(advisoryCard)).hidden = !data.advisories.length;
}

function listing({ file, lines }) {
  const stepsAt = new Map();
  for (const node of nodes.filter((one) => one.file === file)) {
    stepsAt.set(node.line, new Set([...stepsAt.get(node.line) ?? [], ...node.steps]));
  }
  return html("div.card.code", html("div.file", file), lines.map((line) => {
    const advisories = data.advisories.filter((one) => one.file === file && one.line === line[0]);
    const links = [...stepsAt.get(line[0]) ?? []].slice(0, 4).map((step) => stepLink(step));
    return [
      codeLine(line, advisories.length, html("span.links", links)),
      ...advisories.map((one) => html("p.remark", html("code.badge", one.code), ` ${one.fix}`)),
    ];
  }));
}

function showSources() {
  const sources = data.sources.filter((source) => source.lines.length);
  fill("source", sources.map(listing)).hidden = !sources.length;
}
