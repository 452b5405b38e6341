// Says in words what a marked instruction does, and why it is there.

const nameOfCallee = (call) => (call.callee ? `the call to ${call.callee.replace(/^[@&]/, "")}` : "an indirect call");
const timesPerCall = (frequency) => `about ${figure(frequency)}\u00d7 per call`;

// What the instruction does, short enough for its row.
function describeMark(model, mark) {
  const value = mark.value?.name ?? "a value", slot = mark.slot?.name ?? "its slot";
  const registers = mark.count === 1 ? "a register" : `${mark.count} registers`;
  switch (mark.kind) {
    case "spills": return `Stores ${value} in ${slot}`;
    case "reloads": return `Loads ${value} from ${slot}`;
    case "folds": return `Works on ${value} in ${slot}, with no register and no separate load or store`;
    case "saves": return `Saves ${registers} for the caller`;
    case "restores": return `Gives the caller ${registers} back`;
    case "rematerialisations": return `Computes ${value} again`;
    case "loads": return `Reads ${value} from where it was loaded, with no register`;
    default: return model.before[mark.row] ? "Copies a register" : `Moves ${value} to another register`;
  }
}

function whyInMemory(model, value, linkTo) {
  const row = model.tightestRow(value);
  if (row < 0)
    return [`No more values are live than there are registers while ${value.name} is in memory. Its class `
      + `(${value.regClass}), fixed registers or the allocator's policy put it there.`];
  const live = model.files[value.file].pressure[row], limit = model.limit(value.file, row), call = model.calls.get(row);
  const subject = `${value.name} (${value.regClass}) is live `, wanted = `, where values want ${plural(live, "register")}`;
  if (!call) return [subject + "at ", linkTo(row), `${wanted} and there are ${limit}.`];
  const choice = live > limit ? "" : " Taking one of those has its own cost: a save and a restore.";
  return [`${subject}across ${nameOfCallee(call)} at `, linkTo(row), `${wanted} and the callee keeps ${limit || "none"}.${choice}`];
}

// Strings and the links that `linkTo` makes of rows.
function explainMark(model, mark, linkTo) {
  switch (mark.kind) {
    case "saves":
    case "restores":
      return ["The function overwrites what its caller expects to keep: a callee-saved register, the frame pointer "
        + "or the return address."];
    case "rematerialisations":
    case "loads": return ["Repeating the definition costs less than holding a register, and needs no slot."];
    case "copies":
      if (!model.before[mark.row]) return ["The code before and after this point wants the value in different registers."];
      return [/\bCOPY\b/.test(model.before[mark.row]) ? "Its source and its destination did not get the same register."
        : "The input asks for this instruction."];
    default: return mark.value ? whyInMemory(model, mark.value, linkTo) : [];
  }
}

function describeValue(value) {
  const places = [...new Set([...value.segments].sort((a, b) => a.first - b.first).map(({ place }) => place.name))];
  return `${value.name} (${value.regClass}) lives in ${places.join(", ") || "no register: it is computed where it is needed"}.`;
}
