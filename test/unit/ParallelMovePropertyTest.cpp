// Seeded random moves among ARM's overlapping S, D and Q registers, run on a model of registers and slots.
#include "Backends.h"
#include "passes/spill/ParallelMove.h"
#include "utils/generate/Random.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

namespace mcr::spill {
namespace {

using generate::Random;
/// For each unit of a register, the value and the part of it that the unit holds.
using Contents = std::vector<std::pair<VReg, std::size_t>>;

std::unique_ptr<Target> makeArm() {
  const std::string triple = "armv7-unknown-linux-gnueabihf";
  for (const Backend* backend : allBackends())
    if (backend->ownsTriple(triple))
      return backend->makeTarget({.triple = triple, .cpu = "cortex-a9"});
  return nullptr;
}

class ParallelMoveProperty : public testing::Test {
protected:
  /// Values that are all live at once, with distinct sources and distinct destinations in the first
  /// `quads` Q registers.
  void drawMoves(Random& random, std::size_t quads) {
    fn = Function();
    moves.clear();
    UnitSet pool, sources, destinations;
    for (const PhysReg quad : description.order(classNamed("qpr_8")).first(quads))
      pool.insertAll(description.units(quad));
    const auto pick = [&](RegClassId regClass, const UnitSet& taken) {
      std::vector<PhysReg> free{PhysReg::None};
      for (const PhysReg reg : description.order(regClass))
        if ((pool - taken).containsAll(description.units(reg)))
          free.push_back(reg);
      return free.size() == 1 ? PhysReg::None : random.oneOf(std::span(free).subspan(1));
    };
    std::vector<Operand> defs, uses;
    for (std::size_t count = 1 + random.below(12); count > 0; --count) {
      const RegClassId regClass = classNamed(random.oneOf(std::array{"spr_8", "dpr_8", "dpr_8", "qpr_8"}));
      const PhysReg from = random.percent(12) ? PhysReg::None : pick(regClass, sources);
      const PhysReg to = pick(regClass, destinations);
      if (to == PhysReg::None)
        continue;
      sources.insertAll(description.units(from));
      destinations.insertAll(description.units(to));
      moves.push_back({fn.addVReg(regClass), from, to});
      defs.push_back(Operand::implicitDef(moves.back().value));
      uses.push_back(Operand::implicitUse(moves.back().value));
    }
    fn.layout.push_back(fn.addBlock());
    for (const std::vector<Operand>& operands : {defs, uses})
      fn.blocks[fn.entry()].instrs.push_back(fn.makeInstr(op::KILL, operands, Location::unknown()));
  }

  RegClassId classNamed(std::string_view name) const { return description.findClass(name).value(); }
  Contents whole(const Move& move) const {
    Contents contents;
    for (std::size_t part = 0; part < description.units(move.to).size(); ++part)
      contents.emplace_back(move.value, part);
    return contents;
  }
  Contents read(PhysReg reg) {
    Contents contents;
    for (const RegUnit unit : description.units(reg))
      contents.push_back(units.try_emplace(unit, VReg::None, 0).first->second);
    return contents;
  }
  void write(PhysReg reg, const Contents& contents) {
    ASSERT_EQ(contents.size(), description.units(reg).size());
    for (std::size_t part = 0; part < contents.size(); ++part)
      units[description.units(reg)[part]] = contents[part];
  }

  /// Returns the register that it writes, if any.
  PhysReg execute(const Instr& instr) {
    if (instr.isCopy()) {
      write(instr[0].phys(), read(instr[1].phys()));
      return instr[0].phys();
    }
    const SlotAccess access = target->slotAccess(fn, instr).value();
    const PhysReg reg = instr[access.valueOperand].phys();
    if (access.isStore)
      slots[access.slot.object] = read(reg);
    else
      write(reg, slots[access.slot.object]);
    return access.isStore ? PhysReg::None : reg;
  }

  const std::unique_ptr<Target> target = makeArm();
  const Description& description = target->description;
  Function fn;
  std::vector<Move> moves;
  std::map<RegUnit, Contents::value_type> units;
  std::map<FrameId, Contents> slots;
};

TEST_F(ParallelMoveProperty, EveryValueArrivesAndOnlyReportedRegistersAreSpoilt) {
  std::size_t borrowings = 0, parkings = 0;
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    drawMoves(random, 1 + random.below(4));
    const Problem problem(fn, *target, false);
    SpillCode code(problem);
    ParallelMove parallel(problem, code);
    Cells untouchable, destinations;
    for (const ClassInfo& info : problem.registers.classes())
      for (const Candidate& candidate : info.order)
        untouchable |= random.percent(15) ? candidate.cells : Cells{};
    for (const Move& move : moves) {
      parallel.add(move.value, move.from, move.to);
      destinations |= problem.registers.cells(move.to);
    }
    untouchable |= destinations;
    std::vector<Instr> out;
    Emitter emit(fn, description, out, Location::unknown());
    const Cells borrowed = parallel.emit(emit, 1, untouchable, [](VReg) { return PhysReg::None; });

    units.clear();
    slots.clear();
    for (const Move& move : moves) {
      const bool isReloaded = std::ranges::count(parallel.reloaded(), move.value) != 0;
      ASSERT_EQ(isReloaded, move.from == PhysReg::None);
      if (isReloaded)
        slots[code.givenSlot(move.value)] = whole(move);
      else
        write(move.from, whole(move));
    }
    for (const Instr& instr : out) {
      const PhysReg written = execute(instr);
      ASSERT_TRUE((problem.registers.cells(written) - destinations - borrowed).empty());
      parkings += written == PhysReg::None ? 1 : 0;
    }
    for (const Move& move : moves)
      ASSERT_EQ(read(move.to), whole(move));
    ASSERT_FALSE(borrowed.intersects(untouchable));
    ASSERT_TRUE(parallel.empty());
    borrowings += borrowed.empty() ? 0 : 1;
  }
  EXPECT_GT(borrowings, 100U);
  EXPECT_GT(parkings, 100U);
}

} // namespace
} // namespace mcr::spill
