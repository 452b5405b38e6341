// Runs a function at any stage: in SSA form, with virtual registers, allocated, or with its frame.
//
// What a function shows the world is a list of observations: the inputs of inline assembly, the arguments of
// calls and its results. Assembly and external callees answer with a hash of all that was observed so far.
// Whatever they may clobber becomes undefined, which spreads to all that is computed from it, and is a fault
// once it is observed, branched on or used as an address.
#pragma once

#include "Memory.h"
#include "Program.h"

namespace mcr::interpreter {

struct Observation {
  Bits value;
  SourcePos where;
};

/// The function breaks a rule of the machine or of the convention.
struct Fault {
  SourcePos where;
  std::string message;
};

class Machine {
public:
  /// The seed decides the arguments and the answers.
  Machine(const Program& program, std::uint64_t seed);
  /// Throws `Fault`.
  std::vector<Observation> run(const Function& fn);

  // For operations. Numbers are positions of the current instruction's operands.

  /// A register of the given file, or the address of a frame object.
  Bits read(std::size_t at, char file);
  void write(std::size_t at, char file, Bits value);
  Bits read(std::string_view reg);
  std::int64_t immediate(std::size_t at, std::int64_t least, std::int64_t most, std::int64_t step = 1) const;
  std::int64_t signedField(std::size_t at, unsigned bits) const;
  std::int64_t unsignedField(std::size_t at, unsigned bits) const;
  bool isFrameObject(std::size_t at) const { return operand(at).isFrame(); }
  /// Empty for anything but a physical register.
  std::string_view registerName(std::size_t at) const;
  Bits load(std::uint64_t address, unsigned bytes);
  /// `value` runs once the address is known to be defined.
  void store(std::uint64_t address, unsigned bytes, const std::function<Bits()>& value);
  void observe(Bits value);
  void branchIf(bool isTaken, std::size_t at);
  /// Blocks have no addresses here, so the number picks among the successors. After a while it is always the
  /// first, which in generated functions leads on.
  void jumpIndirectly(std::uint64_t number);
  void call();
  void leave();
  /// Only this many of the window's registers and of the outputs exist from now on.
  void limitWindow(std::size_t locals, std::size_t outputs);
  /// Whether the running function has its prologue and epilogues.
  bool hasFrame() const { return current_->fn.frame.isCalleeSavedInfoValid; }
  std::optional<Bits> valueOnEntry(std::string_view reg) const;
  void requireDefined(const char* what) const;
  [[noreturn]] void fail(const std::string& message) const;

private:
  using Value = std::optional<Bits>;
  using Registers = IdVector<PhysReg, Value>;

  struct Activation {
    const Function& fn;
    Registers onEntry;
    IdVector<VReg, Value> values;
    IdVector<FrameId, std::uint64_t> addresses;
    RegSet missing;
    BlockId block, next = BlockId::None;
    const Instr* instr = nullptr;
    bool hasReturned = false;
  };

  // Machine.cpp
  void activate(const Function& fn);
  void placeObjects();
  void runBlock(BlockId previous);
  void execute();
  void executeShared();
  const Operand& operand(std::size_t at) const;
  Value& place(const Operand& operand);
  Value valueOf(const Operand& operand);
  Bits use(const Value& value);
  void requireFile(std::size_t at, char file) const;
  Bits pointerTo(std::uint64_t address) const;
  std::uint64_t addressIn(const Value& pointer) const;
  void checkAccess(std::uint64_t address, unsigned bytes) const;

  // Outside.cpp
  void setUpCaller();
  Bits answer();
  Bits answerFor(PhysReg reg);
  void runAssembly();
  Registers runCallee(const Function& callee);
  Registers runExternal();
  void mayThrow();

  std::string nameOf(PhysReg reg) const { return "$" + std::string(description_.nameOf(reg)); }
  char fileOf(PhysReg reg) const { return program_.isa.fileOf(description_.nameOf(reg)); }

  /// The outermost stack pointer. Objects that have no place in a frame yet lie far above.
  static constexpr std::uint64_t kStackTop = 0x20000000, kLooseObjects = 0x30000000;

  const Program& program_;
  const Description& description_;
  Registers registers_;
  Memory memory_;
  std::vector<Observation> observations_;
  std::uint64_t hash_, nextObject_ = kLooseObjects, steps_ = 0, depth_ = 0, indirectJumps_ = 0;
  Activation* current_ = nullptr;
  /// The current instruction has read something undefined.
  bool isTainted_ = false;
};

} // namespace mcr::interpreter
