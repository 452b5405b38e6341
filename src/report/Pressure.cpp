#include "report/Pressure.h"

#include "analysis/ValueLiveness.h"

#include <algorithm>
#include <ranges>
#include <tuple>

namespace mcr::report {
namespace {

struct UsedClass {
  auto rank() const { return std::tuple(unitCount, registers.size(), bytes, -nameLength, id); }

  RegClassId id;
  std::vector<PhysReg> registers;
  UnitSet units;
  std::size_t unitCount = 0;
  std::uint32_t bytes = 0;
  int nameLength = 0; ///< The plainest name is best.
};

/// Those that span most of their file come first, and among them those that cut it finest.
std::vector<UsedClass> usedClasses(const Function& fn, const Target& target) {
  const Description& description = target.description;
  ClassSet named;
  for (const BlockId block : fn.layout)
    for (const Instr& instr : fn.blocks[block].instrs)
      for (const Operand& operand : instr.operands())
        if (operand.isVirtual() && !instr.isDebug() && fn.vregs[operand.virt()].regClass != RegClassId::None)
          named.insert(fn.vregs[operand.virt()].regClass);

  const RegSet reserved = target.reservedRegisters(fn);
  std::vector<UsedClass> classes;
  named.forEach([&](RegClassId id) {
    UsedClass used{.id = id,
                   .bytes = description.info(id).spillSize,
                   .nameLength = static_cast<int>(description.info(id).name.length)};
    for (const PhysReg reg : target.allocationOrder(id)) {
      if (reserved.contains(reg) || used.units.containsAny(description.units(reg)))
        continue;
      used.registers.push_back(reg);
      used.units.insertAll(description.units(reg));
      used.unitCount += description.units(reg).size();
    }
    if (!used.registers.empty())
      classes.push_back(std::move(used));
  });
  std::ranges::sort(classes, std::greater{}, &UsedClass::rank);
  return classes;
}

class PressureMeter {
public:
  PressureMeter(const Function& fn, const Target& target, const Listing& listing)
      : fn_(fn), listing_(listing), shares_(target.description.classes.size()), isLive_(fn.vregs.size()) {
    for (const UsedClass& used : usedClasses(fn, target))
      addClass(target.description, used);
    current_.resize(files_.size());
  }

  std::vector<RegisterFile> run() {
    const FlowGraph flow(fn_);
    const ValueLiveness liveness(fn_, flow);
    for (const BlockId block : fn_.layout) {
      for (const VReg value : liveness.liveOut(block))
        set(value, true);
      for (const RowId row : listing_.rowsOf(block) | std::views::reverse)
        stepBack(row);
      for (const VReg value : std::exchange(touched_, {}))
        set(value, false);
    }
    return std::move(files_);
  }

private:
  struct Share {
    std::uint32_t file = 0, registers = 0;
  };

  void addClass(const Description& description, const UsedClass& used) {
    for (std::uint32_t file = 0; file < files_.size(); ++file)
      for (const PhysReg reg : used.registers)
        if (const std::size_t taken = files_[file].overlapping(description, reg).size(); taken != 0) {
          shares_[used.id] = {file, static_cast<std::uint32_t>(taken)};
          return;
        }
    shares_[used.id] = {static_cast<std::uint32_t>(files_.size()), 1};
    files_.push_back({used.id, used.registers, IdVector<RowId, std::uint32_t>(listing_.rows().size())});
  }

  void stepBack(RowId row) {
    for (std::size_t file = 0; file < files_.size(); ++file)
      files_[file].pressure[row] = current_[file];
    const Instr* instr = listing_[row].before;
    if (instr == nullptr)
      return;
    for (const Operand& operand : instr->operands())
      if (operand.isVirtual() && operand.isDef())
        set(operand.virt(), false);
    for (const Operand& operand : instr->operands())
      if (operand.isVirtual() && operand.readsReg())
        set(operand.virt(), true);
  }

  void set(VReg value, bool live) {
    const RegClassId regClass = fn_.vregs[value].regClass;
    if (regClass == RegClassId::None || shares_[regClass].registers == 0 || (isLive_[value] != 0) == live)
      return;
    isLive_[value] = live ? 1 : 0;
    const Share share = shares_[regClass];
    current_[share.file] += live ? share.registers : -share.registers;
    if (live)
      touched_.push_back(value);
  }

  const Function& fn_;
  const Listing& listing_;
  std::vector<RegisterFile> files_;
  IdVector<RegClassId, Share> shares_;
  IdVector<VReg, std::uint8_t> isLive_;
  std::vector<VReg> touched_;
  std::vector<std::uint32_t> current_;
};

} // namespace

std::vector<std::uint32_t> RegisterFile::overlapping(const Description& description, PhysReg reg) const {
  std::vector<std::uint32_t> found;
  for (std::uint32_t at = 0; at < registers.size(); ++at)
    if (description.overlap(registers[at], reg))
      found.push_back(at);
  return found;
}

std::vector<RegisterFile> measurePressure(const Function& input, const Target& target,
                                          const Listing& listing) {
  return PressureMeter(input, target, listing).run();
}

} // namespace mcr::report
