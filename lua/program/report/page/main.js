showSummary();
showAdvisories();
showOutputs();
showGraph();
showSteps();
showTimeline();
showMemory();
showSources();
showMachine();

fill("contents", [...document.querySelectorAll("section:not([hidden])")]
  .map((section) => html("a", { href: `#${section.id}` }, section.firstElementChild.textContent)));

const root = document.documentElement;
root.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
document.getElementById("theme").onclick = () => root.classList.toggle("dark");
