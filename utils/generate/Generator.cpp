// The flow is drawn first. Blocks are then filled in order, each starting with the values that its dominator
// ends with and those that all its predecessors hand over, so every value is defined wherever it is read.
// Pressure comes from values that are made at the entry and read at the returns, and from held registers.
#include "Generator.h"

#include "Flow.h"
#include "Instantiate.h"
#include "Statements.h"

#include <llvm/ADT/STLExtras.h>

namespace mcr::generate {
namespace {

using Exit = DraftBlock::Exit;

constexpr std::int64_t kStackArgumentBytes = 8;
constexpr int kMostStarts = 6;

class Generator {
public:
  Generator(const Profile& profile, const Classes& classes, Draft& draft, Random& random, std::size_t size,
            const Signature* helper)
      : profile_(profile), draft_(draft), random_(random), b_(profile, classes, draft, random), size_(size),
        helper_(helper) {}

  void run() {
    draft_.signature = drawSignature("@" + draft_.name);
    if (helper_ != nullptr || random_.percent(60))
      for (const Group& group : profile_.calls)
        if (calls_.empty() || random_.percent(40))
          calls_.push_back(&group);
    drawFrame();
    for (std::size_t count = 1 + random_.below(3); count > 0; --count) {
      const std::vector<RegClassId>& within = b_.classes[random_.oneOf(profile_.classes)].within;
      b_.favourites.push_back(random_.percent(75) ? within.front() : random_.oneOf(within));
    }
    drawBlocks();
    for (std::size_t block = 0; block < draft_.blocks.size(); ++block)
      fillBlock(block);
    markLiveness(draft_, b_.description);
  }

private:
  std::size_t scaled(std::size_t most) { return random_.skewed(most * size_ / 100); }
  const Pattern& pick(const Groups& groups) { return random_.oneOf(random_.oneOf(groups)); }

  Signature drawSignature(std::string callee) {
    Signature signature{std::move(callee)};
    for (const Channel& channel : profile_.arguments)
      signature.arguments.push_back(random_.skewed(channel.registers.size()));
    for (const Channel& channel : profile_.results)
      signature.results.push_back(random_.below(channel.registers.size() + 1));
    return signature;
  }

  // The frame

  void drawFrame() {
    for (const char* attribute : {"nounwind", "optsize", "noredzone", R"("frame-pointer"="all")"})
      if (random_.percent(20))
        draft_.attributes.emplace_back(attribute);
    draft_.hasVariableSizedObject = !profile_.allocas.empty() && random_.percent(12);
    const bool isLarge = random_.percent(30);
    for (std::size_t count = profile_.stores.empty() ? 0 : random_.skewed(6); count > 0; --count)
      addObject(isLarge && random_.percent(60));
    // What lies above the stack pointer is only known for a function that nothing here calls.
    if (profile_.firstStackArgument && !draft_.isInternal) {
      for (std::size_t at = 0, count = random_.skewed(3); at < count; ++at) {
        cells_.push_back({draft_.objects.size(), 0, kStackArgumentBytes});
        draft_.objects.push_back(
            {kStackArgumentBytes, 4, *profile_.firstStackArgument + static_cast<std::int64_t>(16 * at)});
      }
    }
    findReservedRegisters();
    if (draft_.hasVariableSizedObject)
      prepareForAllocas();
  }

  void prepareForAllocas() {
    if (profile_.allocaObject) {
      allocaCell_.object = draft_.objects.size();
      draft_.objects.push_back({-*profile_.allocaObject, 4, profile_.allocaObject});
    }
    if (profile_.allocaOpenings.empty())
      return;
    allocaOpening_ = &pick(profile_.allocaOpenings);
    b_.description.insertWithAliases(draft_.reserved, allocaOpening_->steps.front().holes.front().reg);
  }

  /// Each object has one cell, which the entry block stores to.
  void addObject(bool isLarge) {
    const Pattern& store = pick(profile_.stores);
    const std::int64_t bytes = store.bytes;
    const std::int64_t most = isLarge ? profile_.largestObject >> random_.below(10) : 64;
    const std::int64_t size = bytes * (1 + random_.between(0, most / bytes));
    const std::int64_t strictest =
        draft_.hasVariableSizedObject
            ? std::min(profile_.largestAlignment, profile_.largestAlignmentWithAlloca)
            : profile_.largestAlignment;
    const std::int64_t alignment = random_.percent(6) ? std::max(strictest, bytes) : bytes;
    const std::int64_t offset =
        bytes * random_.between(0, std::min(size - bytes, store.largestOffset()) / bytes);
    cells_.push_back({draft_.objects.size(), random_.percent(50) ? offset : 0, bytes});
    draft_.objects.push_back({size, alignment});
    firstStores_.push_back(&store);
  }

  /// Asks the target about a stand-in with the same attributes, objects and sizes of call frames.
  void findReservedRegisters() {
    const Attribute keepsFramePointer{"frame-pointer", "all"};
    Function fn;
    if (llvm::any_of(draft_.attributes, [](const std::string& text) { return text.ends_with("\"all\""); }))
      fn.declaration.attributes = {&keepsFramePointer, 1};
    fn.frame.hasCalls = fn.frame.adjustsStack = !calls_.empty();
    for (const DraftObject& object : draft_.objects) {
      fn.frame.add({.isFixed = object.fixedOffset.has_value(),
                    .size = static_cast<std::uint64_t>(object.size),
                    .alignment = static_cast<std::uint64_t>(object.alignment)});
      fn.frame.maxAlignment = std::max<std::uint64_t>(fn.frame.maxAlignment, object.alignment);
    }
    if (draft_.hasVariableSizedObject)
      fn.frame.add({.kind = FrameObjectKind::VariableSized});
    fn.layout.push_back(fn.addBlock());
    for (const Group* group : calls_) {
      const Step& opening = group->front().steps.front();
      if (b_.description.info(opening.opcode).has(OpcodeFlag::CallFrameSetup))
        fn.blocks[fn.entry()].instrs.push_back(fn.makeInstr(
            opening.opcode, std::array{Operand::immediate(parseNumber(opening.holes.front().text))},
            Location::unknown()));
    }
    draft_.reserved = profile_.target->reservedRegisters(fn);
    for (const PhysReg reg : profile_.target->calleeSaved(fn))
      calleeSaved_.insert(reg);
  }

  void accessCell() {
    const Cell& cell = random_.oneOf(cells_);
    const bool stores = !draft_.objects[cell.object].fixedOffset && random_.percent(40);
    const Pattern& pattern = pick(stores ? profile_.stores : profile_.loads);
    if (pattern.bytes > cell.bytes || pattern.largestOffset() < cell.offset)
      return b_.giveUp();
    instantiate(b_, pattern, {.cell = &cell});
  }

  // Blocks

  void drawBlocks() {
    std::vector<Exit> rareExits;
    if (random_.percent(12))
      rareExits.push_back(Exit::AsmGoto);
    if (!calls_.empty() && random_.percent(15))
      rareExits.push_back(Exit::Invoke);
    if (!profile_.indirectJumps.empty() && random_.percent(12))
      rareExits.push_back(Exit::IndirectJump);
    if (!profile_.switches.empty() && random_.percent(15))
      rareExits.push_back(Exit::Switch);
    drawFlow(draft_, std::min(1 + scaled(random_.percent(5) ? 60 : 20), kMostBlocks), rareExits, random_);
    exits_.resize(draft_.blocks.size());
    joined_.resize(draft_.blocks.size());
    for (const auto [block, joined] : llvm::zip(draft_.blocks, joined_)) {
      for (std::size_t count = block.predecessors.size() > 1 ? random_.skewed(5) : 0; count > 0; --count)
        joined.push_back(b_.newValue(b_.anyClass(), true));
      if (draft_.isSsa)
        for (const VReg value : joined)
          block.phis.push_back({op::PHI, {Operand::def(value)}});
    }
  }

  void fillBlock(std::size_t number) {
    DraftBlock& block = draft_.blocks[number];
    b_.mayOverwrite = !draft_.isSsa;
    b_.enter(block, scopeAtEntry(number));
    if (number == 0)
      openFunction();
    if (block.isLandingPad)
      block.lines.push_back(
          {op::EH_LABEL, {Term("<mcsymbol .L" + draft_.name + "_" + std::to_string(number) + ">")}});
    for (std::size_t count = scaled(16); count > 0; --count)
      b_.attempt([&] { addStatement(); });

    const bool passesRegistersOn =
        !draft_.isSsa && block.exit == Exit::Branch && llvm::all_of(block.successors, [&](std::size_t to) {
          return draft_.blocks[to].predecessors.size() == 1;
        });
    if (!passesRegistersOn || !b_.attempt([&] { leave(number); })) {
      release(block.exit == Exit::Return ? 0 : alwaysHeld_);
      handOver(number);
      if (block.exit == Exit::Return)
        consumeValues();
      b_.insist("end of a block", [&] { leave(number); });
    }
    exits_[number] = b_.scope;
    passFuel(number);
  }

  Scope scopeAtEntry(std::size_t number) {
    DraftBlock& block = draft_.blocks[number];
    if (number == 0)
      return {.held = registersOf(profile_.parameters, draft_.signature.arguments)};
    Scope scope = exits_[block.dominator];
    if (block.predecessors.size() > 1 || block.isLandingPad || block.isAsmGotoTarget) {
      scope.held.resize(alwaysHeld_);
      scope.defined = {};
    }
    if (block.predecessors.size() > 1 && draft_.isSsa && profile_.isExecutable())
      scope.fuel = fuelPhi(block).terms[0].virt();
    llvm::append_range(scope.values, joined_[number]);
    return scope;
  }

  void openFunction() {
    if (allocaOpening_ != nullptr)
      b_.insist("opening", [&] { instantiate(b_, *allocaOpening_); });
    while (!b_.scope.held.empty())
      b_.insist("parameter", [&] { releaseRegisters(b_, b_.scope.held.size() - 1); });
    if (profile_.isExecutable())
      b_.insist("fuel", [&] { instantiate(b_, pick(profile_.fuels)); });
    for (const auto [store, cell] : llvm::zip(firstStores_, cells_))
      b_.insist("store", [&, &store = store, &cell = cell] { instantiate(b_, *store, {.cell = &cell}); });
    for (const RegClassId regClass : b_.favourites)
      addLongLivedValues(regClass);
    if (!draft_.isSsa && random_.percent(15))
      holdThroughout();
  }

  void addLongLivedValues(RegClassId regClass) {
    const std::size_t registers = profile_.target->allocationOrder(regClass).size();
    const std::size_t wanted = random_.percent(30) ? registers + scaled(12) : scaled(16);
    for (std::size_t made = 0; made < wanted * std::min<std::size_t>(size_, 100) / 100;) {
      std::vector<VReg> values(b_.classes.isOrdinary(regClass) && wanted > 16 ? 1 + random_.below(8) : 1);
      for (VReg& value : values)
        value = b_.newValue(regClass);
      if (b_.attempt([&] { values.size() == 1 ? produce(b_, values[0]) : defineByAssembly(b_, values); }))
        llvm::append_range(longLived_, values);
      made += values.size();
    }
  }

  /// Callee-saved registers outlast calls.
  void holdThroughout() {
    b_.attempt([&] { holdRegisters(b_, calleeSaved_); });
    alwaysHeld_ = b_.scope.held.size();
  }

  void addStatement() {
    const std::size_t roll = random_.below(100);
    if (roll < 10 && !calls_.empty())
      addCall();
    else if (roll >= 10 && roll < 24 && !cells_.empty())
      accessCell();
    else if (roll >= 24 && roll < 27 && draft_.hasVariableSizedObject)
      instantiate(b_, pick(profile_.allocas), {.cell = &allocaCell_});
    else if (roll >= 27 && roll < 31)
      holdRegisters(b_, b_.description.info(random_.oneOf(b_.favourites)).members);
    else if (roll >= 31 && roll < 43 && b_.scope.held.size() > alwaysHeld_)
      releaseRegisters(b_, alwaysHeld_);
    else if (roll >= 43 && roll < 50 && !b_.scope.values.empty())
      consume(b_, std::array{random_.oneOf(b_.scope.values)});
    else
      addFiller(b_);
  }

  void addCall() {
    const Signature callee =
        helper_ != nullptr && random_.percent(60) ? *helper_ : drawSignature("&external");
    instantiate(b_, random_.oneOf(*random_.oneOf(calls_)), {.signature = &callee});
  }

  // Leaving a block

  void release(std::size_t keep) {
    while (b_.scope.held.size() > keep)
      b_.insist("read of held registers", [&] { releaseRegisters(b_, keep); });
  }

  /// Gives the successors' joined values their sources.
  void handOver(std::size_t from) {
    for (const std::size_t to : draft_.blocks[from].successors) {
      for (std::size_t at = 0; at < joined_[to].size(); ++at) {
        const VReg value = joined_[to][at];
        const RegClassId regClass = draft_.classes[value];
        Operand source;
        b_.insist("joined value", [&] {
          source = Operand::use(b_.newValue(regClass));
          if (random_.percent(60))
            source = b_.read(regClass);
          else
            produce(b_, source.virt());
          if (!draft_.isSsa)
            b_.copy(Operand::def(value), source);
        });
        if (draft_.isSsa)
          llvm::append_range(draft_.blocks[to].phis[at].terms, std::array{Term(source), blockTerm(from)});
      }
    }
  }

  Line& fuelPhi(DraftBlock& block) {
    if (block.phis.size() == joined_[&block - draft_.blocks.data()].size())
      block.phis.push_back({op::PHI, {Operand::def(b_.newValue(draft_.classes[b_.scope.fuel], true))}});
    return block.phis.back();
  }

  void passFuel(std::size_t from) {
    for (const std::size_t to : draft_.blocks[from].successors)
      if (draft_.isSsa && profile_.isExecutable() && draft_.blocks[to].predecessors.size() > 1)
        llvm::append_range(fuelPhi(draft_.blocks[to]).terms,
                           std::array{Term(Operand::use(b_.scope.fuel)), blockTerm(from)});
  }

  void consumeValues() {
    std::vector<VReg> values;
    const std::size_t chance = random_.percent(75) ? 95 : 10;
    for (const VReg value : b_.scope.values)
      if (random_.percent(std::ranges::binary_search(longLived_, value) ? chance : 25))
        values.push_back(value);
    random_.shuffle(values);
    for (std::span<const VReg> rest = values; !rest.empty();) {
      const std::size_t count = std::min(rest.size(), 1 + random_.below(8));
      if (b_.attempt([&] { consume(b_, rest.first(count)); }) || count == 1)
        rest = rest.subspan(count);
    }
  }

  void leave(std::size_t number) {
    const DraftBlock& block = draft_.blocks[number];
    const std::size_t other = block.successors.empty() ? 0 : block.successors.back();
    switch (block.exit) {
    case Exit::Return: {
      Signature signature = drawSignature("&external");
      signature.results = draft_.signature.results;
      return instantiate(b_, pick(profile_.returns), {.signature = &signature});
    }
    case Exit::IndirectJump: return instantiate(b_, pick(profile_.indirectJumps));
    case Exit::Switch: return instantiate(b_, pick(profile_.switches), {.block = number});
    case Exit::Branch:
      instantiate(b_, pick(other <= number && profile_.isExecutable() ? profile_.latches : profile_.branches),
                  {.block = other});
      break;
    case Exit::AsmGoto: addAssembly(b_, other); break;
    case Exit::Invoke: invoke(); break;
    case Exit::Jump: break;
    }
    const auto next = llvm::find(draft_.layout, number) + 1;
    if (next == draft_.layout.end() || *next != block.successors.front() || random_.percent(20))
      instantiate(b_, pick(profile_.jumps), {.block = block.successors.front()});
  }

  /// The landing pad sees nothing that follows the call.
  void invoke() {
    const std::size_t visible = b_.scope.values.size();
    b_.mayOverwrite = false;
    addCall();
    b_.scope.values.resize(visible);
  }

  const Profile& profile_;
  Draft& draft_;
  Random& random_;
  Builder b_;
  std::size_t size_;
  const Signature* helper_;

  std::vector<const Group*> calls_;
  std::vector<Cell> cells_;
  std::vector<const Pattern*> firstStores_;
  Cell allocaCell_{};
  const Pattern* allocaOpening_ = nullptr;
  RegSet calleeSaved_;
  std::vector<VReg> longLived_;
  /// How many of the held registers stay so until the function returns.
  std::size_t alwaysHeld_ = 0;
  std::vector<Scope> exits_;
  /// For each block, the values that each of its predecessors defines.
  std::vector<std::vector<VReg>> joined_;
};

std::vector<Draft> drawFunctions(const Profile& profile, const Classes& classes, const std::string& name,
                                 const Shape& shape, Random& random) {
  std::vector<Draft> drafts;
  std::optional<Signature> helper;
  if (random.percent(15)) {
    drafts.push_back({.name = name + "_helper", .isSsa = shape.isSsa, .isInternal = true});
    Generator(profile, classes, drafts.back(), random, shape.size / 4, nullptr).run();
    helper = drafts.back().signature;
  }
  drafts.push_back({.name = name, .isSsa = shape.isSsa});
  Generator(profile, classes, drafts.back(), random, shape.size, helper ? &*helper : nullptr).run();
  return drafts;
}

} // namespace

// Registers that are held throughout can leave a block no way to end. Then it starts afresh.
std::vector<Draft> generateFunctions(const Profile& profile, const Classes& classes, std::uint64_t seed,
                                     const Shape& shape) {
  Random random(seed);
  for (int start = 1;; ++start) {
    try {
      return drawFunctions(profile, classes, "f" + std::to_string(seed), shape, random);
    } catch (const ProfileError&) {
      if (start == kMostStarts)
        throw;
    }
  }
}

} // namespace mcr::generate
