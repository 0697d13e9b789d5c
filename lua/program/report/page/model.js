// The report's data, and what all sections use to show it. Its strings only ever become text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const { steps, nodes } = data;

steps.forEach((step, index) => Object.assign(step, { index, advisories: [] }));
for (const node of nodes) {
  node.steps = [];
}
for (const step of steps) {
  step.nodes.forEach((index) => nodes[index].steps.push(step));
}
for (const advisory of data.advisories) {
  const working = nodes.filter((node) => node.steps.length);
  const node = working.find((one) => one.name && one.name === advisory.node) ??
    working.find((one) => one.line && one.line === advisory.line && one.file === advisory.file);
  advisory.step = node?.steps[0];
  advisory.step?.advisories.push(advisory);
}

const largest = (list, measure) => list.reduce((most, item) => Math.max(most, measure(item)), 0);
const byTime = [...steps].sort((a, b) => b.time_us - a.time_us);
const shareOfRun = (step) => step.time_us / (data.time_us || 1);
const heatOf = (step) => step.time_us / (byTime[0].time_us || 1);

/** The time of each kind of kernel, the longest first. */
const kernels = [...steps.reduce(
  (sums, step) => sums.set(step.kernel, (sums.get(step.kernel) ?? 0) + step.time_us), new Map(),
)].sort((a, b) => b[1] - a[1]);
const COLOURS = 7;
const colourOf = (kernel) => `var(--c${Math.min(kernels.findIndex(([name]) => name === kernel), COLOURS)})`;

/** Control characters become their pictures, so that a name stays on its line. */
const legible = (text) => String(text).replace(/[\0-\x1f]/g, (c) => String.fromCharCode(0x2400 + c.charCodeAt(0)));

function furnish(element, classes, attributes, children) {
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) {
      element[key] = value;
    } else {
      element.setAttribute(key, value);
    }
  }
  for (const child of children.flat(2)) {
    if (child || child === 0) {
      element.append(child instanceof Node ? child : legible(child));
    }
  }
  return element;
}

const elementsIn = (namespace) => (selector, ...rest) => {
  const [tag, ...classes] = selector.split(".");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  return furnish(document.createElementNS(namespace, tag), classes, attributes, rest);
};

/** html("tag.class", [attributes], ...children), and the same for SVG. */
const html = elementsIn("http://www.w3.org/1999/xhtml");
const svg = elementsIn("http://www.w3.org/2000/svg");
const fill = (id, ...children) => furnish(document.getElementById(id), [], {}, children);

function scaled(amount, base, units) {
  let unit = 0;
  for (; amount >= 999.5 && unit + 1 < units.length; unit++) {
    amount /= base;
  }
  return `${Number(amount.toPrecision(3))}\u00a0${units[unit]}`.trim();
}

const time = (us) => scaled(us * 1000, 1000, ["ns", "µs", "ms", "s"]);
const bytes = (count) => scaled(count, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
const amount = (count) => scaled(count, 1000, ["", "k", "M", "G", "T"]);
const percent = (share) => share < 0.001 ? "<0.1%" : `${(share * 100).toFixed(share < 0.0995 ? 1 : 0)}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const spec = (port) => `${port.type}[${port.shape.join(", ")}]`;
const titleOf = (node) => node.name || node.operation;
const placeOf = (site) => site.line ? `${site.file.split("/").pop()}:${site.line}` : "";

/** Exported names begin alike, so it is their ends that are kept. */
const shortened = (text, most) => text.length > most ? `…${[...text].slice(1 - most).join("")}` : text;

const meter = (share, colour) => html("span.meter", html("i", { style: `width:${share * 100}%;background:${colour}` }));

/** Sections listen for these two, to follow the reader's choice and search. */
const choose = (step) => document.dispatchEvent(new CustomEvent("choose", { detail: step }));
const search = (words) => document.dispatchEvent(new CustomEvent("search", { detail: words.trim().toLowerCase() }));
const listen = (name, react) => document.addEventListener(name, (event) => react(event.detail));

function visit(step) {
  document.getElementById("graph").scrollIntoView();
  choose(step);
}

const stepLink = (step, text = `step ${step.index}`) => html("button.link", { onclick: () => visit(step) }, text);
const nodeMatches = (node, words) => `${node.name} ${node.label} ${node.operation}`.toLowerCase().includes(words);
const stepMatches = (step, words) =>
  step.kernel.includes(words) || step.nodes.some((i) => nodeMatches(nodes[i], words));

function searchBox(onEnter) {
  const box = html("input", {
    type: "search",
    placeholder: "Find a node, operation or kernel",
    "aria-label": "Find a node, operation or kernel",
    oninput: () => {
      document.querySelectorAll("input[type=search]").forEach((other) => other === box || (other.value = box.value));
      search(box.value);
    },
    onkeydown: (event) => void (event.key === "Enter" && onEnter?.()),
  });
  return box;
}
