// The timeline and the arena.
const LANE = 30;
const ARENA_HEIGHT = 260;
const MOST_ZOOM = 256;

/** Round numbers from 0 to below `end`, about `count` of them. */
function ticks(end, count) {
  const power = 10 ** Math.floor(Math.log10(end / count));
  const stride = power * [1, 2, 5, 10].find((factor) => power * factor >= end / count);
  return Array.from({ length: Math.ceil(end / stride) }, (_, i) => i * stride);
}

/** A chart whose horizontal axis, from 0 to `end`, can be stretched. `labels` are [text, top]. */
function chart({ intro, height, labels, bars, end, tickText }) {
  const axis = html("div.axis");
  const plot = html("div.plot", { style: `height:${height}px` }, axis, bars);
  const frame = html("div.scrolls", plot);
  let stretch = 1;
  function zoom(factor) {
    const middle = (frame.scrollLeft + frame.clientWidth / 2) / (plot.clientWidth || 1);
    stretch = Math.min(MOST_ZOOM, Math.max(1, stretch * factor));
    plot.style.width = `${stretch * 100}%`;
    axis.replaceChildren(...ticks(end, 9 * stretch).filter((at) => tickText(at) && at < end * (1 - 0.05 / stretch))
      .map((at) => html("span", { style: `left:${100 * at / end}%` }, tickText(at))));
    frame.scrollLeft = middle * plot.clientWidth - frame.clientWidth / 2;
  }
  zoom(1);
  return [
    html("div.tools", html("span.quiet", intro),
      html("button", { onclick: () => zoom(1 / 2), "aria-label": "Zoom out" }, "−"),
      html("button", { onclick: () => zoom(2), "aria-label": "Zoom in" }, "+")),
    html("div.card.chart",
      html("div.labels", labels.map(([text, top]) => html("span", { style: `top:${top}px` }, text))), frame),
  ];
}

function bar(step, name, hint, left, width, top, height) {
  return html("div.bar", {
    style: `left:${left * 100}%;width:${width * 100}%;top:${top}px;height:${height}px;` +
      `background:${colourOf(step.kernel)}`,
    title: `${legible(name)}\n${hint}`,
    onclick: () => visit(step),
  }, height >= 14 && html("span", shortened(name, MOST_CHARACTERS)));
}

/** A thread's tasks of one step become one span, unless it waited visibly between them. */
function joinedSpans(shortestWait) {
  const joined = [];
  for (const span of [...data.spans].sort((a, b) => a.thread - b.thread || a.start_us - b.start_us)) {
    const last = joined.at(-1);
    if (last?.step === span.step && last.thread === span.thread && span.start_us - last.end_us < shortestWait) {
      Object.assign(last, { end_us: span.end_us, tasks: last.tasks + span.tasks });
    } else {
      joined.push({ ...span });
    }
  }
  return joined;
}

function showTimeline() {
  const end = largest(data.spans, (span) => span.end_us);
  const lanes = largest(data.spans, (span) => span.thread + 1);
  fill("timeline", end > 0 && chart({
    intro: "One run, on each thread. It can differ from the medians above, and timing each task slows it.",
    end,
    tickText: (us) => us >= 1000 ? `${Number((us / 1000).toPrecision(6))} ms` : `${Number(us.toPrecision(6))} µs`,
    height: lanes * LANE,
    labels: Array.from({ length: lanes }, (_, i) => [i ? `worker ${i}` : "caller", (i + 0.5) * LANE]),
    bars: joinedSpans(end / 500).map(({ step, thread, tasks, start_us: start, end_us: stop }) =>
      bar(steps[step], steps[step].name,
      `step ${step}, ${steps[step].kernel}: ${counted(tasks, "task")} in ${time(stop - start)}`,
      start / end, (stop - start) / end, thread * LANE + 3, LANE - 6)),
  })).hidden = !(end > 0);
}

function showMemory() {
  const top = largest(data.buffers, (buffer) => buffer.offset + buffer.bytes);
  const scratch = `The threads' scratch takes ${bytes(data.scratch_bytes)}.`;
  if (!top) {
    fill("memory", html("p.quiet", `No value waits in the arena between steps. ${scratch}`));
    return;
  }
  const height = Math.min(ARENA_HEIGHT, 50 + 20 * data.buffers.length);
  fill("memory", chart({
    intro: `Where each value lies in the arena, from the step that writes it to the last that reads it. ${scratch}`,
    end: steps.length,
    tickText: (step) => Number.isInteger(step) && `step ${step}`,
    height,
    labels: [0, 0.5, 1].map((share) => [bytes(top * share), (1 - share) * height]),
    bars: data.buffers.map((buffer) => {
      const [first, last] = [buffer.first_step, buffer.last_step].map((step) => Math.min(step, steps.length - 1));
      const inset = first < last ? 0.5 : 0.25; // a step can write over what it reads
      return bar(steps[first], nodes[buffer.node] ? titleOf(nodes[buffer.node]) : steps[first].name,
        `${bytes(buffer.bytes)} at ${buffer.offset}, from step ${first} to ${last}`,
        (first + inset) / steps.length, (last - first + 1 - 2 * inset) / steps.length,
        (1 - (buffer.offset + buffer.bytes) / top) * height, Math.max(1, buffer.bytes / top * height));
    }),
  }));
}
