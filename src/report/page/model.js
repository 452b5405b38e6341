// One function, from the lists that FunctionJson.cpp writes.

// The kinds of marked instruction. Those that are stack traffic make up the cost.
const KINDS = {
  spills: { badge: "spill", isTraffic: true },
  reloads: { badge: "reload", isTraffic: true },
  folds: { badge: "fold", isTraffic: true },
  saves: { badge: "save", isTraffic: true },
  restores: { badge: "restore", isTraffic: true },
  rematerialisations: { badge: "remat" },
  loads: { badge: "load fold" },
  copies: { badge: "copy" },
};
const TRAFFIC = Object.keys(KINDS).filter((kind) => KINDS[kind].isTraffic);

class FunctionModel {
  constructor(details) {
    this.before = details.before;
    this.after = details.after;
    this.length = details.before.length;
    this.files = details.files;
    this.blocks = details.blocks.map(([row, name, frequency, depth]) => ({ row, name, frequency, depth }));
    this.blockOf = new Array(this.length);
    this.blocks.forEach((block, at) => this.blockOf.fill(block, block.row, this.blocks[at + 1]?.row));
    this.calls = new Map(details.calls.map(([row, callee, kept]) => [row, { row, callee, kept }]));
    this.values = details.values.map(([name, regClass, file]) => ({ name, regClass, file, segments: [] }));
    this.valueNamed = new Map(this.values.map((value) => [value.name, value]));
    this.places = details.places.map(([name, file, registers]) => ({ name, isSlot: !registers, file, registers }));
    this.readSegments(details.segments);
    this.marks = new Map(details.marks.map(([row, kind, count, value, slot]) => [row, {
      row, kind, count, value: this.values[value], slot: this.places[slot], cost: count * this.blockOf[row].frequency,
    }]));
    this.costliest = [...this.marks.values()].filter((mark) => KINDS[mark.kind].isTraffic)
      .sort((a, b) => b.cost - a.cost);
  }

  readSegments(numbers) {
    this.segments = [];
    for (let at = 0; at < numbers.length; at += 4) {
      const segment = {
        value: this.values[numbers[at]], place: this.places[numbers[at + 1]], first: numbers[at + 2], last: numbers[at + 3],
      };
      this.segments.push(segment);
      segment.value.segments.push(segment);
    }
  }

  // How many registers of a file can hold values across a row.
  limit(file, row) {
    return this.calls.get(row)?.kept[file] ?? this.files[file].registers.length;
  }

  excess(file, row) {
    return this.files[file].pressure[row] - this.limit(file, row);
  }

  // The file that is nearest to full, or furthest over.
  tightestFile() {
    const loads = this.files.map((file) => file.pressure.reduce((a, b) => Math.max(a, b), 0) / file.registers.length);
    return Math.max(0, loads.indexOf(Math.max(...loads)));
  }

  // Of the rows that a value crosses in its slot, one where registers are short: in the most often run such
  // block, and there the shortest. Failing that a call, and failing that -1.
  tightestRow(value) {
    if (value.tightestRow !== undefined) return value.tightestRow;
    let best = -1, bestRank = [0, 0, 0];
    for (const { place, first, last } of value.file < 0 ? [] : value.segments) {
      for (let row = first; place.isSlot && row < last; row++) {
        if (!this.before[row]) continue;
        const excess = this.excess(value.file, row);
        const rank = [excess > 0 ? 2 : Number(this.calls.has(row)), this.blockOf[row].frequency, excess];
        const differs = rank.findIndex((part, at) => part !== bestRank[at]);
        if (rank[0] > 0 && rank[differs] > bestRank[differs]) [best, bestRank] = [row, rank];
      }
    }
    return (value.tightestRow = best);
  }
}
