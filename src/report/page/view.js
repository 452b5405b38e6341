// The open function: what is chosen in it, and keeping its panels in step.

const WINDOWS = [60, 150, 500];

class FunctionView {
  constructor() {
    this.byValue = false;
    this.zoom = 1;
    this.follow = (value) => { this.value = value; };
    this.choose = (row) => { this.row = row; this.draw(); };
    byId("code").addEventListener("scroll", () => this.drawSoon());
    byId("cheaper").addEventListener("click", () => this.step(1));
    byId("costlier").addEventListener("click", () => this.step(-1));
    byId("ranges").addEventListener("click", (event) => this.jump(this.rangeAxis.rowAt(event), true));
    for (const type of ["pointerdown", "pointermove"])
      byId("pressure").addEventListener(type, (event) => event.buttons === 1 && this.jump(this.pressureAxis.rowAt(event)));
    addEventListener("resize", () => this.model && this.showFile(this.file));
    addEventListener("keydown", (event) => {
      const steps = { n: 1, p: -1 }[event.key];
      if (steps && this.model && !event.target.matches("input, select") && !event.ctrlKey && !event.metaKey) this.step(steps);
    });
  }

  open(entry) {
    document.querySelector("main").hidden = false;
    const model = (this.model = new FunctionModel(JSON.parse(entry.details.textContent)));
    this.showSummary(entry.summary);
    byId("allocation").hidden = model.files.length === 0;
    this.rank = -1;
    this.value = undefined;
    this.showFile(model.tightestFile());
    if (model.costliest.length) this.step(1);
    else this.jump(-1);
  }

  showSummary(summary) {
    byId("title").textContent = byId("title").title = summary.title;
    const tile = (kind, count, label, note) =>
      html("div", { class: `tile ${kind}${count ? "" : " none"}` }, html("b", {}, count.toLocaleString("en")), ` ${label}`, html("small", {}, note));
    const counter = (kind) => tile(kind, summary[kind], summary[kind] === 1 ? KINDS[kind].badge : kind.replace("erialisation", ""),
      `${figure(summary.weighted[kind])} per call`);
    replaceContent(byId("tiles"), [
      ...Object.keys(KINDS).filter((kind) => kind in summary).map(counter),
      tile("", summary.instructions, "instructions", `${figure(summary.weighted.instructions)} per call`),
      tile("", summary.frame_bytes, "bytes", "of frame"),
    ]);
  }

  showFile(file) {
    this.file = file;
    if (this.model.files.length) {
      showChoices(byId("files"), this.model.files.map((each) => each.name), file, (at) => this.showFile(at));
      this.pressureAxis = drawPressure(byId("pressure"), this.model, file);
    }
    this.draw();
  }

  // Moves through the stack traffic in order of cost.
  step(by) {
    const { costliest } = this.model;
    if (!costliest.length) return;
    this.rank = clamp(this.rank + by, 0, costliest.length - 1);
    const mark = costliest[this.rank];
    this.value = mark.value;
    if (mark.value?.file >= 0 && mark.value.file !== this.file) this.showFile(mark.value.file);
    this.jump(mark.row);
    const frame = byId("ranges-frame"), event = frame.querySelector(".followed.slot");
    if (event) frame.scrollTop = event.y.baseVal.value + 2 * LANE - frame.clientHeight;
  }

  // A click in the live ranges must not move them from under the pointer.
  jump(row, keepsWindow = false) {
    scrollToRow(byId("code"), this.model, row);
    this.pinnedAt = keepsWindow ? byId("code").scrollTop : undefined;
    this.choose(row);
  }

  // `draw` has usually seen the new position already.
  drawSoon() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.drawnAt !== byId("code").scrollTop && this.draw());
  }

  draw() {
    const { model } = this, count = model.costliest.length;
    drawListing(byId("code"), model, this);
    this.drawnAt = byId("code").scrollTop;
    if (model.files.length) this.drawWindow();
    byId("costlier").disabled = this.rank <= 0;
    byId("cheaper").disabled = this.rank >= count - 1;
    byId("rank").textContent = count ? `Stack access ${this.rank + 1} of ${count.toLocaleString("en")}, by cost` : "No stack traffic";
    this.explain();
  }

  drawWindow() {
    const { model } = this, size = Math.min(WINDOWS[this.zoom], model.length);
    if (this.pinnedAt !== this.drawnAt) this.first = rowInMiddle(byId("code")) - Math.floor(size / 2);
    this.first = clamp(this.first, 0, model.length - size);
    this.end = this.first + size;
    const change = (key, value) => { this[key] = value; this.draw(); };
    showChoices(byId("grouping"), ["By register", "By value"], Number(this.byValue), (at) => change("byValue", at === 1));
    showChoices(byId("zoom"), WINDOWS.map((rows) => `${rows} rows`), this.zoom, (at) => change("zoom", at));
    byId("zoom").hidden = model.length <= WINDOWS[0];
    byId("window").textContent = `Rows ${this.first} to ${this.end - 1}`;
    this.rangeAxis = drawRanges(byId("ranges"), model, this);
    const x = this.pressureAxis.x(this.first);
    fill(byId("view"), { x, width: size < model.length ? Math.max(2, this.pressureAxis.x(this.end) - x) : 0 }, []);
  }

  explain() {
    const { model, row } = this, mark = model.marks.get(row), parts = [];
    const linkTo = (to) => html("a", { href: location.hash || "#", click: (event) => { event.preventDefault(); this.jump(to); } }, `row ${to}`);
    if (mark)
      parts.push(html("p", { class: mark.kind }, html("b", {}, `${describeMark(model, mark)}.`),
        ` Runs ${timesPerCall(model.blockOf[row].frequency)}. `, explainMark(model, mark, linkTo)));
    if (this.value) parts.push(html("p", {}, describeValue(this.value)));
    for (const text of [model.before[row], model.after[row]])
      if (text) parts.push(html("code", {}, text));
    replaceContent(byId("explanation"), parts.length ? parts : ["Click a row to see it whole and explained, or a value to follow it."]);
  }
}
