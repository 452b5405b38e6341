// The code before and after, side by side. Only the rows in sight exist as elements.

const ROW_HEIGHT = 19, SPARE_ROWS = 10;

// Virtual registers can be clicked, and memory operands recede.
function instructionText(model, text, view) {
  const memory = text.lastIndexOf(" :: ("), code = memory < 0 ? text : text.slice(0, memory);
  const parts = code.split(/(%[\w$-]+)/).map((part) => {
    const value = model.valueNamed.get(part);
    return value ? html("span", { class: value === view.value ? "value followed" : "value", click: () => view.follow(value) }, part) : part;
  });
  return memory < 0 ? parts : [...parts, html("span", { class: "memory" }, text.slice(memory))];
}

function cellsOfInstruction(model, row, view) {
  const mark = model.marks.get(row), before = model.before[row], after = model.after[row];
  return [
    before ? html("span", { class: after ? "" : "gone" }, instructionText(model, before, view))
      : html("span", { class: "note" }, mark ? instructionText(model, describeMark(model, mark), view) : ""),
    html("span", { class: "badge" }, mark ? KINDS[mark.kind].badge : ""),
    after ? html("span", {}, instructionText(model, after, view)) : html("span", { class: "note" }, "removed"),
  ];
}

function makeRow(model, row, view) {
  const block = model.blockOf[row], mark = model.marks.get(row), file = model.files[view.file];
  const classes = ["row", row === block.row && "block", mark && `marked ${mark.kind}`, row === view.row && "chosen"];
  const loop = block.depth ? `, loop depth ${block.depth}` : "";
  return html("div", { class: classes.filter(Boolean).join(" "), "data-row": row, click: () => view.choose(row) },
    html("span", {}, String(row)),
    html("span", { class: file && model.excess(view.file, row) > 0 ? "over" : "" },
      file && (model.before[row] || row === block.row) ? String(file.pressure[row]) : ""),
    row === block.row ? html("span", {}, block.name, html("small", {}, timesPerCall(block.frequency) + loop))
      : cellsOfInstruction(model, row, view));
}

function drawListing(frame, model, view) {
  const rows = frame.firstElementChild;
  rows.style.height = `${model.length * ROW_HEIGHT}px`;
  const first = clamp(Math.floor(frame.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0, model.length);
  const end = Math.min(model.length, Math.ceil((frame.scrollTop + frame.clientHeight) / ROW_HEIGHT) + SPARE_ROWS);
  rows.style.paddingTop = `${first * ROW_HEIGHT}px`;
  replaceContent(rows, Array.from({ length: end - first }, (_, at) => makeRow(model, first + at, view)));
}

const rowInMiddle = (frame) => Math.floor((frame.scrollTop + frame.clientHeight / 2) / ROW_HEIGHT);

function scrollToRow(frame, model, row) {
  frame.firstElementChild.style.height = `${model.length * ROW_HEIGHT}px`;
  frame.scrollTop = (row + 0.5) * ROW_HEIGHT - frame.clientHeight / 2;
}
