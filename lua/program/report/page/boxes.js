// The boxes of the drawing: {width, height, element}, with the element's corner at the origin.
const CHARACTER = 6.7; // the width of one, in the drawing's font
const MOST_CHARACTERS = 30;
const NEAR_ROWS = 8; // a longer edge is drawn fainter
const HEADER = 42;
const PADDING = 10;

const widthOf = (...lines) => Math.ceil(largest(lines, (line) => line.length) * CHARACTER) + 2 * PADDING;
const placed = (box) => svg("g", { transform: `translate(${box.x - box.width / 2},${box.y})` }, box.element);

/** A name and a quieter note on one line. */
function pill(kind, name, note, hint) {
  const text = shortened(name, MOST_CHARACTERS);
  const rest = text && note ? ` ${note}` : note;
  const width = widthOf(text + rest);
  const element = svg(`g.pill.${kind}`, svg("title", hint),
    svg("rect", { width, height: 22, rx: kind === "node" ? 5 : 11 }),
    svg("text", { x: width / 2, y: 15 }, text, svg("tspan", rest)));
  return { width, height: 22, element };
}

const portBox = (kind, name, type) =>
  pill(kind, name, kind === "input" || kind === "output" ? type : kind, `${kind} ${name} ${type}`);

/** The nodes of a step, where each is joined to those that it reads, also through views. */
function innerDrawing(step) {
  const boxes = new Map();
  const edges = [];
  for (const index of step.nodes) {
    const node = nodes[index];
    const to = pill("node", node.name, node.operation, `${titleOf(node)} ${node.results.join(", ")} ${placeOf(node)}`);
    const reached = new Set(node.operands);
    for (const operand of reached) {
      if (boxes.has(operand)) {
        edges.push({ from: boxes.get(operand), to });
      } else if (nodes[operand].fate === "view" || nodes[operand].fate === "shared") {
        nodes[operand].operands.forEach((earlier) => reached.add(earlier));
      }
    }
    boxes.set(index, to);
  }
  const size = layOut([...boxes.values()], edges, 10, 13);
  return { ...size, parts: [edges.map((edge) => svg("path.edge", { d: edge.path })), [...boxes.values()].map(placed)] };
}

function stepBox(step, isOpen) {
  const inner = isOpen && step.nodes.length > 0 && innerDrawing(step);
  const hidden = !inner && step.nodes.length > 1 ? ` +${step.nodes.length - 1}` : "";
  const title = `${step.index} ${shortened(step.name, MOST_CHARACTERS)}${hidden}`;
  const facts = `${step.kernel} · ${time(step.time_us)} · ${percent(shareOfRun(step))}`;
  const width = Math.max(widthOf(title, facts), inner ? inner.width + 2 * PADDING : 0);
  const height = HEADER + (inner ? inner.height + PADDING : 0);
  const element = svg("g.step", { style: `--heat:${Math.round(heatOf(step) * 32)}%` },
    svg("title", step.name),
    svg("rect", { width, height, rx: 8 }),
    svg("rect.stripe", { y: 9, width: 3, height: HEADER - 18, style: `fill:${colourOf(step.kernel)}` }),
    svg("text.title", { x: PADDING, y: 18 }, title),
    svg("text.facts", { x: PADDING, y: 33 }, facts),
    inner && svg("g", { transform: `translate(${(width - inner.width) / 2},${HEADER})` }, inner.parts),
    step.advisories.length > 0 &&
      svg("g.flag", { transform: `translate(${width - 2},2)` }, svg("circle", { r: 8 }), svg("text", { y: 4 }, "!")));
  return { width, height, element, step };
}

/** All boxes and edges, laid out. `open` holds the steps that show their nodes. */
function outerDrawing(open) {
  const boxes = new Map();
  const typeOf = (index, result = 0) => nodes[index]?.results[result] ?? "";
  for (const [from, , index] of data.links) {
    if (from[0] === "n" && !boxes.has(from)) {
      boxes.set(from, portBox(nodes[index].operation, nodes[index].name, typeOf(index)));
    }
  }
  steps.forEach((step) => boxes.set(`s${step.index}`, stepBox(step, open.has(step))));
  data.outputs.forEach((output, index) => boxes.set(`o${index}`,
    portBox(output.state === null ? "output" : "next", output.name, typeOf(output.node, output.result))));
  const edges = data.links.map(([from, to, index]) => ({ from: boxes.get(from), to: boxes.get(to),
    hint: index === undefined ? "" : `${titleOf(nodes[index])} ${typeOf(index)}` }));
  const size = layOut([...boxes.values()], edges, 18, 26);
  for (const edge of edges) {
    edge.element = svg(edge.bends.length > NEAR_ROWS ? "path.edge.far" : "path.edge", { d: edge.path },
      svg("title", edge.hint));
  }
  return { ...size, boxes: [...boxes.values()], edges };
}
