// The pressure along the whole function, and the live ranges of a window of it.

const MARGIN = 84, LANE = 12;

// Maps rows `first` up to `end` to the width of a chart, and back.
class Axis {
  constructor(chart, first, end) {
    this.left = chart.getBoundingClientRect().left;
    this.right = Math.max(MARGIN + 1, chart.clientWidth - 14);
    Object.assign(this, { first, end, step: (this.right - MARGIN) / Math.max(1, end - first) });
  }

  x(row) { return clamp(MARGIN + (row - this.first) * this.step, MARGIN, this.right); }
  middle(row) { return this.x(row + 0.5); }
  holds(row) { return row >= this.first && row < this.end; }
  rowAt(event) {
    return clamp(this.first + Math.floor((event.clientX - this.left - MARGIN) / this.step), this.first, this.end - 1);
  }
}

const pathOf = (className, commands) => svg("path", { class: className, d: [...new Set(commands)].join("") });
const axisLabel = (y, text) => svg("text", { x: MARGIN - 6, y: y + 3.5, "text-anchor": "end" }, text);

// Where rows are narrower than a pixel, each column shows its worst row.
function drawPressure(chart, model, fileIndex) {
  const file = model.files[fileIndex], axis = new Axis(chart, 0, model.length), available = file.registers.length;
  const peak = file.pressure.reduce((a, b) => Math.max(a, b), 0), floor = 86;
  const y = (count) => floor - (count / Math.max(peak, available)) * (floor - 10);
  const stride = Math.max(1, Math.round(1 / axis.step));
  let area = `M${MARGIN} ${floor}`, excess = "";
  for (let row = 0; row < model.length; row += stride) {
    const end = Math.min(row + stride, model.length), most = Math.max(...file.pressure.slice(row, end));
    area += `V${y(most)}H${axis.x(end)}`;
    let worst = row;
    for (let other = row; other < end; other++)
      if (model.excess(fileIndex, other) > model.excess(fileIndex, worst)) worst = other;
    if (model.excess(fileIndex, worst) > 0)
      excess += `M${axis.x(row)} ${y(file.pressure[worst])}H${axis.x(end)}V${y(model.limit(fileIndex, worst))}H${axis.x(row)}z`;
  }
  const ticks = (kind, top) => pathOf(`ticks ${kind}`, model.costliest.filter((mark) => mark.kind === kind)
    .map((mark) => `M${Math.round(axis.middle(mark.row))} ${top}v6`));
  replaceContent(chart, [
    pathOf("area", [area, `V${floor}z`]),
    pathOf("excess", [excess]),
    pathOf("limit", [`M${MARGIN} ${y(available)}H${axis.right}`]),
    pathOf("kept", [...model.calls.values()].map((call) => `M${Math.round(axis.middle(call.row))} ${y(call.kept[fileIndex])}h0`)),
    ...TRAFFIC.map((kind) => ticks(kind, kind === "spills" || kind === "saves" ? floor + 2 : floor + 9)),
    axisLabel(y(available), `${available} available`),
    Math.abs(y(available) - y(peak)) > 10 ? axisLabel(y(peak), `peak ${peak}`) : "",
    axisLabel(floor + 9, "traffic"),
    svg("rect", { id: "view", class: "view", y: 1, height: floor + 16 }),
  ]);
  return axis;
}

// Lanes as [label, segments]: every register of the file, then the slots that are in use.
function lanesByPlace(file, segments) {
  const registers = file.registers.map((name) => [name, []]), slots = new Map();
  for (const segment of segments) {
    const { place } = segment;
    if (place.isSlot && !slots.has(place.name)) slots.set(place.name, []);
    if (place.isSlot) slots.get(place.name).push(segment);
    else for (const at of place.registers) registers[at]?.[1].push(segment);
  }
  return [...registers.filter((lane) => lane[1].length), ...[...slots].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }))];
}

// Values that touch memory come first. A slot is drawn under the register that holds the same value.
function lanesByValue(file, segments) {
  const lanes = new Map();
  for (const segment of [...segments].sort((a, b) => b.place.isSlot - a.place.isSlot || a.first - b.first)) {
    if (!lanes.has(segment.value.name)) lanes.set(segment.value.name, []);
    lanes.get(segment.value.name).push(segment);
  }
  return [...lanes];
}

function drawSegment(segment, top, axis, { byValue, value: followed, follow }) {
  const { value, place } = segment, x = axis.middle(segment.first), width = Math.max(2, axis.middle(segment.last) - x - 1);
  const text = byValue ? place.name : value.name;
  // Steps of the golden angle keep neighbours apart, within the hues that slots do not use.
  const hue = place.isSlot ? 0 : 90 + ((((place.registers[0] ?? 0) * 0.618) % 1) * 270);
  const bar = svg("rect", {
    class: `range${place.isSlot ? " slot" : ""}${value === followed ? " followed" : ""}`, style: `--hue:${hue}`,
    x, y: top + 1, width, height: LANE - 2, rx: 2, click: () => follow(value),
  }, svg("title", {}, `${value.name} in ${place.name}, rows ${segment.first} to ${segment.last}`));
  return width < text.length * 5.5 + 7 ? [bar] : [bar, svg("text", { class: "label", x: x + 5, y: top + 9 }, text)];
}

function drawRanges(chart, model, view) {
  const axis = new Axis(chart, view.first, view.end);
  const segments = model.segments.filter(({ value, first, last }) => value.file === view.file && first < view.end && last >= view.first);
  const lanes = (view.byValue ? lanesByValue : lanesByPlace)(model.files[view.file], segments);
  const height = Math.max(lanes.length * LANE + 8, chart.parentNode.clientHeight);
  const rule = (row) => `M${Math.round(axis.middle(row)) + 0.5} 0V${height}`;
  const back = [], front = [];
  lanes.forEach(([label, members], at) => {
    const top = 4 + at * LANE;
    if (at % 2) back.push(svg("rect", { class: "stripe", x: 0, y: top, width: axis.right, height: LANE }));
    back.push(axisLabel(top + LANE / 2, label));
    for (const segment of members) {
      front.push(...drawSegment(segment, top, axis, view));
      for (let row = Math.max(segment.first, view.first); segment.place.isSlot && row <= segment.last && row < view.end; row++) {
        const mark = model.marks.get(row);
        if (mark?.slot === segment.place)
          front.push(svg("circle", { class: `event ${mark.kind}`, cx: axis.middle(row), cy: top + LANE / 2, r: 3.5 }));
      }
    }
  });
  chart.style.height = `${height}px`;
  replaceContent(chart, [
    ...back,
    pathOf("edge", model.blocks.map((block) => block.row).filter((row) => axis.holds(row)).map(rule)),
    ...front,
    pathOf("call", [...model.calls.keys()].filter((row) => axis.holds(row)).map(rule)),
    pathOf("cursor", axis.holds(view.row) ? [rule(view.row)] : []),
  ]);
  return axis;
}
