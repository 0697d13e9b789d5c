// Goes after a report's own script, uses the page as a reader would, and prints what it saw.
addEventListener("load", () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const press = (text) => all("#graph button").find((button) => button.textContent === text).click();
  const seen = { loadMs: performance.now(), text: document.querySelector("main").textContent };
  seen.steps = JSON.parse(document.getElementById("data").textContent).steps.length;

  const boxes = all("#graph .step > rect:not(.stripe)").map((box) => box.getBoundingClientRect());
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  seen.boxes = boxes.length;
  seen.overlaps = boxes.filter((a, i) => boxes.slice(0, i).some((b) => overlap(a, b))).length;

  ["Open or close all", "Fit", "+", "Open or close all"].forEach(press);
  const box = document.querySelector("#graph input");
  const rowsFor = (words) => {
    box.value = words;
    box.dispatchEvent(new Event("input"));
    return all("#steps tbody tr").length;
  };
  seen.rows = [rowsFor("no such node"), rowsFor("")];
  all("#steps th button, #timeline button, #memory button, #steps tbody button").forEach((button) => button.click());
  all("#timeline .bar").at(-1).click();
  seen.chosen = all("#graph .step.chosen").length;
  seen.images = all("img").filter((image) => image.naturalWidth > 0).length;
  seen.seconds = all("audio").map((audio) => audio.duration);
  seen.scripts = all("script").length;
  seen.errors = window.errors;
  console.log(`seen ${encodeURIComponent(JSON.stringify(seen))} end`);
});
