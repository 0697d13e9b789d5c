// The drawing's viewer, and the panel about the chosen step.
const MARGIN = 24;
const MOST_OPEN_NODES = 60; // a graph with more begins with its steps closed
const MOST_LISTED = 100;
const FATES = {
  folded: "was computed while planning, or absorbed by another node",
  view: "is a view, which other steps read through",
  shared: "is computed by an equal node",
  dead: "is not needed",
  source: "is no operation",
};

function stepPanel(step) {
  const fact = (label, ...value) => [html("dt", label), html("dd", value)];
  return [
    html("small", `Step ${step.index}`),
    html("h3", step.name),
    html("dl",
      fact("Time", `${time(step.time_us)}, ${percent(shareOfRun(step))} of a run`),
      fact("Kernel", `${step.kernel}, ${step.isa}${step.jit ? ", JIT" : ""}`),
      fact("Split", `${counted(step.tasks, "task")} on ${counted(step.threads, "thread")}`),
      fact("Bytes", `${bytes(step.bytes)}, in ${step.level}`),
      fact("Operations", amount(step.operations)),
      step.bound && fact("Limit", `${percent(step.share)} of ${step.bound}`),
      step.slow && fact("Generic", step.slow),
      step.unfused && fact("Not fused", "with ", stepLink(steps[step.neighbour]), `: ${step.unfused}`)),
    step.advisories.map((one) => html("p.remark", html("code.badge", one.code), ` ${one.fix}`)),
    html("small", counted(step.nodes.length, "node")),
    html("ul", step.nodes.slice(0, MOST_LISTED).map((index) => nodes[index]).map((node) => html("li",
      html("code", titleOf(node)),
      html("small", [node.name && node.operation, ...node.results, placeOf(node),
        node.label && node.label !== node.name && `gives ${node.label}`].filter(Boolean).join(" · "))))),
  ];
}

/** Says where the search leads, or what became of a node that no step has. */
function searchOutcome(words, found, position) {
  if (found.length) {
    return `${position + 1} of ${counted(found.length, "step")}; Enter for the next`;
  }
  const node = words && nodes.find((one) => nodeMatches(one, words));
  return node ? `${legible(titleOf(node))} ${FATES[node.fate] ?? ""}` : words && "Nothing matches";
}

function dragToScroll(view) {
  view.onpointermove = (event) => {
    if (event.buttons === 1 && event.pointerType === "mouse" && event.target !== view) {
      view.scrollBy(-event.movementX, -event.movementY);
    }
  };
}

function showGraph() {
  const isSmall = steps.reduce((count, step) => count + step.nodes.length, 0) <= MOST_OPEN_NODES;
  const open = new Set(isSmall ? steps : []);
  const canvas = svg("svg", { role: "img", "aria-label": "The graph, grouped by step" });
  const view = html("div.view", { tabindex: 0 }, canvas);
  const rail = html("div.rail", { title: "Where the time goes, from top to bottom" });
  const panel = html("aside");
  const outcome = html("span.quiet");
  let drawing, chosen, scale = 1, words = "", found = [], position = 0;

  function zoom(to, x = view.clientWidth / 2, y = view.clientHeight / 2) {
    const before = canvas.getBoundingClientRect();
    const frame = view.getBoundingClientRect();
    const [left, top] = [(frame.left + x - before.left) / scale, (frame.top + y - before.top) / scale];
    scale = Math.min(3, Math.max(0.01, to));
    canvas.setAttribute("width", (drawing.width + 2 * MARGIN) * scale);
    canvas.setAttribute("height", (drawing.height + 2 * MARGIN) * scale);
    view.scrollTo(left * scale - x, top * scale - y);
  }
  const fitting = () => Math.min(1, (view.clientWidth - 2) / (drawing.width + 2 * MARGIN),
    (view.clientHeight - 2) / (drawing.height + 2 * MARGIN));

  function mark() {
    for (const { element, step } of drawing.boxes) {
      element.classList.toggle("chosen", Boolean(step) && step === chosen);
      element.classList.toggle("faded", found.length > 0 && !(step && stepMatches(step, words)));
    }
    for (const { element, from, to } of drawing.edges) {
      element.classList.toggle("chosen", Boolean(chosen) && (from.step === chosen || to.step === chosen));
    }
  }

  function reveal(step) {
    const box = drawing.boxes.find((one) => one.step === step);
    zoom(Math.max(scale, 0.7));
    view.scrollTo((box.x + MARGIN) * scale - view.clientWidth / 2,
      (box.y + MARGIN + Math.min(box.height, 300) / 2) * scale - view.clientHeight / 2);
  }

  function toggle(some) {
    const opening = some.some((step) => !open.has(step));
    some.forEach((step) => opening ? open.add(step) : open.delete(step));
    draw();
    reveal(chosen);
  }

  function select(step) {
    chosen = step;
    panel.replaceChildren(html("div", ...stepPanel(step)));
    mark();
  }

  function draw() {
    drawing = outerDrawing(open);
    canvas.setAttribute("viewBox",
      `${-MARGIN} ${-MARGIN} ${drawing.width + 2 * MARGIN} ${drawing.height + 2 * MARGIN}`);
    canvas.replaceChildren(svg("g", drawing.edges.map((edge) => edge.element), drawing.boxes.map(placed)));
    rail.replaceChildren();
    for (const { element, step, y } of drawing.boxes.filter((box) => box.step)) {
      element.onclick = () => select(step);
      element.ondblclick = () => toggle([step]);
      rail.append(html("i", { onclick: () => choose(step), title: `${step.name}: ${time(step.time_us)}`,
        style: `top:${100 * y / drawing.height}%;width:${heatOf(step) * 100}%` }));
    }
    mark();
  }

  function showMatch(next) {
    position = next % (found.length || 1);
    outcome.textContent = searchOutcome(words, found, position);
    found.length ? choose(found[position]) : mark();
  }

  listen("choose", (step) => {
    select(step);
    reveal(step);
  });
  listen("search", (text) => {
    words = text;
    found = words ? steps.filter((step) => stepMatches(step, words)) : [];
    showMatch(0);
  });
  view.addEventListener("wheel", (event) => {
    if (event.ctrlKey || event.metaKey) {
      event.preventDefault();
      const frame = view.getBoundingClientRect();
      zoom(scale * (event.deltaY < 0 ? 1.15 : 1 / 1.15), event.clientX - frame.left, event.clientY - frame.top);
    }
  }, { passive: false });
  dragToScroll(view);

  fill("graph",
    html("p.quiet", "Each box is one step, and the warmer it is, the longer it takes. ",
      "Click for its facts, and double-click for its nodes. Constants and arithmetic on shapes are left out."),
    html("div.tools", searchBox(() => showMatch(position + 1)), outcome,
      steps.length > 0 && html("button", { onclick: () => toggle(steps) }, "Open or close all"),
      html("button", { onclick: () => zoom(scale / 1.4), "aria-label": "Zoom out" }, "−"),
      html("button", { onclick: () => zoom(scale * 1.4), "aria-label": "Zoom in" }, "+"),
      html("button", { onclick: () => zoom(fitting()) }, "Fit")),
    html("div.card.viewer", view, rail, panel));
  draw();
  view.parentNode.style.setProperty("--wanted", `${drawing.height + 2 * MARGIN + 4}px`);
  rail.hidden = isSmall;
  zoom(Math.max(isSmall ? 0.8 : 1, fitting()));
  if (steps.length) {
    choose(byTime[0]);
  }
}
