// The list of functions, and the start of the page. `#N` in the address opens the input's Nth function.

const PAGE_SIZE = 1000;
const RANKINGS = {
  cost: { of: (summary) => summary.weighted.traffic, parts: (summary) => summary.weighted },
  count: { of: (summary) => summary.traffic, parts: (summary) => summary },
  frame: { of: (summary) => summary.frame_bytes },
  size: { of: (summary) => summary.instructions },
};

const entries = [...document.querySelectorAll("script.summary")].map((element, at) =>
  ({ number: at + 1, summary: JSON.parse(element.textContent), details: element.nextElementSibling }));
const view = new FunctionView();
let opened;

// Loops make costs differ by orders of magnitude, so the bars are logarithmic.
function listItem(entry, ranking, most) {
  const { summary } = entry, amount = ranking.of(summary);
  const shares = ranking.parts ? TRAFFIC.map((kind) => [kind, ranking.parts(summary)[kind] / amount]) : [["", 1]];
  const bar = html("span", { class: "share", style: `width:${(100 * Math.log1p(amount)) / Math.log1p(most || 1)}%` },
    amount ? shares.map(([kind, share]) => html("i", { class: kind, style: `width:${100 * share}%` })) : []);
  const item = html("a", { class: "function", href: `#${entry.number}`, title: summary.name },
    html("span", { class: "name" }, summary.title), html("span", { class: "figure" }, figure(amount)), bar);
  if (entry === opened) item.setAttribute("aria-current", "true");
  return item;
}

function ranked(ranking) {
  return [...entries].sort((a, b) => ranking.of(b.summary) - ranking.of(a.summary));
}

function showList(limit = PAGE_SIZE) {
  const ranking = RANKINGS[byId("ranking").value], all = ranked(ranking), wanted = byId("filter").value.toLowerCase();
  const found = all.filter(({ summary }) => `${summary.title}\n${summary.name}`.toLowerCase().includes(wanted));
  const items = found.slice(0, limit).map((entry) => listItem(entry, ranking, ranking.of(all[0].summary)));
  if (found.length > limit)
    items.push(html("button", { id: "more", click: () => showList(limit + PAGE_SIZE) }, `Show more of ${plural(found.length, "function")}`));
  replaceContent(byId("functions"), items.length ? items : [html("p", {}, entries.length ? "No function matches." : "The input has no functions.")]);
}

function openFromAddress() {
  opened = entries[Number(location.hash.slice(1)) - 1] ?? ranked(RANKINGS.cost)[0];
  document.querySelector(".function[aria-current]")?.removeAttribute("aria-current");
  if (!opened) return;
  const item = document.querySelector(`.function[href="#${opened.number}"]`);
  item?.setAttribute("aria-current", "true");
  item?.scrollIntoView({ block: "nearest" });
  view.open(opened);
}

const inputName = JSON.parse(document.querySelector("script.input").textContent);
const traffic = entries.reduce((sum, { summary }) => sum + summary.traffic, 0);
document.title = `${inputName}: spill report`;
byId("input").textContent = inputName;
byId("totals").textContent = `${plural(entries.length, "function")}; stack accesses: ${traffic.toLocaleString("en")}. `
  + "A function's cost is how many it makes per call, by estimate.";
byId("filter").addEventListener("input", () => showList());
byId("ranking").addEventListener("change", () => showList());
addEventListener("hashchange", openFromAddress);
showList();
openFromAddress();
