// The head and foot of the page, and the previews of the outputs.
const tile = (label, value, note) => html("div.card.tile", html("small", label), html("b", value), html("small", note));

function showSummary() {
  const title = data.file.split("/").pop();
  document.title = `${legible(title)} · Neap report`;
  const working = nodes.filter((node) => node.steps.length).length;
  const folded = nodes.filter((node) => node.fate === "folded").length;
  const madeUp = data.inputs.filter((input) => input.made_up).map((input) => input.name);
  const cost = largest(data.advisories, (advisory) => advisory.cost_us);
  const verdict = data.advisories.length ? "listed below" : "nothing to fix";
  fill("summary",
    html("h1", { title: data.file }, title),
    html("p.quiet", [data.name, data.description].filter(Boolean).join(": ")),
    html("p.chips", data.inputs.map((input) => html("code.chip", input.name, html("span.quiet", ` ${spec(input)}`)))),
    madeUp.length > 0 && html("p.notice", `Made-up data stood in for ${madeUp.join(", ")}`,
      data.stand_in_size && `, with ${data.stand_in_size} for every open size`,
        ". Give files with -i to measure real ones."),
    html("div.tiles",
      tile("One run", time(data.time_us), `${data.isa}, ${counted(data.threads, "thread")}`),
      tile("Steps", steps.length, `compute ${counted(working, "node")}${folded ? `; ${folded} folded away` : ""}`),
      tile("Arena", bytes(data.arena_bytes), `${counted(data.buffers.length, "buffer")} and scratch`),
      tile("Advisories", data.advisories.length || "None",
        cost > 0 ? `the first costs about ${time(cost)} a run` : verdict)),
    html("div.split", kernels.map(([name, us]) =>
      html("i", { style: `flex:${us / (data.time_us || 1)};background:${colourOf(name)}`,
        title: `${name}: ${time(us)}` }))),
    html("p.legend", kernels.map(([name, us]) => html("span", html("i.dot", { style: `background:${colourOf(name)}` }),
      name, html("span.quiet", ` ${percent(us / (data.time_us || 1))}`)))));
}

function showMachine() {
  const rates = Object.entries(data.machine.bytes_per_us).filter(([, rate]) => rate > 0);
  fill("machine", `Neap ${data.version}. Times are medians of ${counted(data.runs, "run")}. `,
    `One thread of this machine reaches ${amount(data.machine.operations_per_us * 1e6)} f32 operations a second, and `,
    rates.map(([level, rate]) => `${bytes(rate * 1e6)}/s in ${level}`).join(", "), ".");
}

/** `wave` holds the lowest and the highest sample of each column. */
function waveform(wave, peak) {
  const lows = [];
  const highs = [];
  for (let i = 0; i < wave.length; i += 2) {
    lows.push(`${i / 2},${-wave[i] / peak}`);
    highs.push(`${i / 2},${-wave[i + 1] / peak}`);
  }
  return svg("svg.wave", { viewBox: `0 -1.05 ${wave.length / 2 - 1} 2.1`, preserveAspectRatio: "none" },
    svg("polygon", { points: [...highs, ...lows.reverse()].join(" ") }));
}

function preview(output) {
  const caption = (note) => html("figcaption", html("b", output.name), html("span.quiet", ` ${spec(output)}${note}`));
  if (output.waves) {
    const peak = largest(output.waves.flat(), Math.abs);
    const length = output.rate ? ` · ${time(output.shape[0] / output.rate * 1e6)} at ${output.rate} Hz` : "";
    return html("figure.card.sound", caption(`${length} · peak ${peak}`),
      output.waves.map((wave) => waveform(wave, peak || 1)),
      output.url && html("audio", { controls: "", src: output.url }));
  }
  if (output.url) {
    const range = [output.black, output.white].map((level) => Number(level.toPrecision(3)));
    const image = html("img", { src: output.url, alt: output.name });
    image.onload = () => image.classList.toggle("coarse", image.naturalWidth < 128);
    return html("figure.card", caption(/^u(8|16)$/.test(output.type) ? "" : ` · from ${range[0]} to ${range[1]}`),
      image);
  }
  return html("figure.card", caption(""),
    html("pre", (output.text ?? "").split("\n").map((line) => html("div", line))));
}

function showOutputs() {
  fill("outputs", html("div.previews", data.previews.map(preview))).hidden = !data.previews.length;
}
