#include "text/FrameParser.h"

#include "text/Spellings.h"

namespace mcr {
namespace {

/// Sums of many such sizes and offsets still fit in 64 bits.
constexpr unsigned kFrameBits = 48;
constexpr std::uint64_t kMaxFrameBytes = (std::uint64_t{1} << (kFrameBits - 1)) - 1;
constexpr std::string_view kStackIds[] = {
    "default", "sgpr-spill", "scalable-vector", "scalable-predicate-vector", "wasm-local", "noalloc"};

std::string_view readDebugInfo(const YamlNode* node, const Scope& scope, std::string_view kind) {
  if (node == nullptr)
    return {};
  Cursor in = node->cursor();
  const std::string_view first = scope.readMetadata(in, kind);
  // For variables that share a slot, llc runs the nodes together and cannot read the result. One is kept.
  while (in.peek() == '!')
    scope.readMetadata(in, kind);
  in.expectEnd("the metadata node");
  return first;
}

void readObject(const YamlNode& node, bool isFixed, Scope& scope) {
  Fields fields(node);
  FrameObject object{.isFixed = isFixed, .where = node.where};
  object.number = fields.require("id").unsignedInteger(kMaxNumber);
  if (const YamlNode* name = isFixed ? nullptr : fields.nonEmpty("name")) {
    object.name = name->value;
    scope.requireIrValue(name->value, name->where);
  }
  if (const YamlNode* type = fields.find("type"))
    object.kind =
        static_cast<FrameObjectKind>(type->oneOf(std::span(kFrameObjectKinds).first(isFixed ? 2 : 3)));
  object.offset = fields.signedInteger("offset", kFrameBits);
  if (isFixed)
    object.size = fields.unsignedInteger("size", kMaxFrameBytes);
  else if (object.kind != FrameObjectKind::VariableSized)
    object.size = fields.require("size").unsignedInteger(kMaxFrameBytes);
  object.alignment = fields.alignment("alignment");
  if (const YamlNode* stackId = fields.find("stack-id"); stackId != nullptr && stackId->oneOf(kStackIds) != 0)
    object.stackId = stackId->value;
  if (isFixed && object.kind != FrameObjectKind::SpillSlot) {
    object.isImmutable = fields.flag("isImmutable");
    object.isAliased = fields.flag("isAliased");
  }
  if (const YamlNode* reg = fields.nonEmpty("callee-saved-register"))
    object.calleeSaved = readRegister(*reg, scope);
  object.calleeSavedRestored = fields.optionalFlag("callee-saved-restored").value_or(true);
  if (const YamlNode* offset = isFixed ? nullptr : fields.find("local-offset"))
    object.localOffset = offset->signedInteger(kFrameBits);
  object.debugVariable = readDebugInfo(fields.nonEmpty("debug-info-variable"), scope, "!DILocalVariable");
  object.debugExpression = readDebugInfo(fields.nonEmpty("debug-info-expression"), scope, "!DIExpression");
  object.debugLocation = readDebugInfo(fields.nonEmpty("debug-info-location"), scope, "!DILocation");
  fields.finish();

  scope.defineFrameObject(object);
  if (!isFixed && object.stackId.empty())
    scope.fn.frame.maxAlignment = std::max(scope.fn.frame.maxAlignment, object.alignment);
}

FrameId readObjectReference(const YamlNode& node, const Scope& scope) {
  Cursor in = node.cursor();
  const FrameId object = scope.readFrameObject(in);
  in.expectEnd("the stack object");
  return object;
}

/// Up to LLVM 21 this is one block or an empty string.
std::vector<SavePoint> readSavePoints(const YamlNode* node, Scope& scope) {
  if (node == nullptr)
    return {};
  if (node->isScalar() && !node->value.empty())
    return {{readBlockTicket(*node, scope)}};
  std::vector<SavePoint> points;
  for (const YamlNode& item : node->items()) {
    Fields fields(item);
    points.push_back({readBlockTicket(fields.require("point"), scope)});
    if (const YamlNode* registers = fields.find("registers")) {
      for (const YamlNode& reg : registers->items())
        readRegister(reg, scope);
      points.back().entries.push_back(*registers);
    }
    fields.finish();
  }
  return points;
}

void readFrameInfo(const YamlNode& node, Scope& scope, KeptText& kept) {
  Fields fields(node);
  Frame& frame = scope.fn.frame;
  const auto readFlags = [&](std::span<const FrameFlagSpelling> flags) {
    for (const FrameFlagSpelling& flag : flags)
      frame.*flag.member = fields.flag(flag.key);
  };
  readFlags(kFrameUseFlags);
  frame.stackSize = fields.unsignedInteger("stackSize", kMaxFrameBytes);
  frame.offsetAdjustment = fields.signedInteger("offsetAdjustment", 32);
  frame.maxAlignment = std::max(frame.maxAlignment, fields.alignment("maxAlignment"));
  readFlags(kFrameCallFlags);
  if (const YamlNode* protector = fields.nonEmpty("stackProtector"))
    frame.stackProtector = readObjectReference(*protector, scope);
  if (const YamlNode* context = fields.nonEmpty("functionContext")) {
    readObjectReference(*context, scope);
    kept.frameKeys.push_back(*context);
  }
  if (const YamlNode* size = fields.find("maxCallFrameSize");
      size != nullptr && size->unsignedInteger() != kUnknownCallFrameSize)
    frame.maxCallFrameSize = size->unsignedInteger();
  if (const YamlNode* bytes = fields.find("cvBytesOfCalleeSavedRegisters");
      bytes != nullptr && bytes->unsignedInteger() != 0)
    kept.frameKeys.push_back(*bytes);
  readFlags(kFrameStateFlags);
  frame.localFrameSize = static_cast<std::int64_t>(fields.unsignedInteger("localFrameSize"));
  kept.savePoints = readSavePoints(fields.find("savePoint"), scope);
  kept.restorePoints = readSavePoints(fields.find("restorePoint"), scope);
  fields.finish(&kept.frameKeys);
}

} // namespace

PhysReg readRegister(const YamlNode& node, const Scope& scope) {
  Cursor in = node.cursor();
  const PhysReg reg = scope.readNamedRegister(in);
  in.expectEnd("the register");
  return reg;
}

BlockId readBlockTicket(const YamlNode& node, Scope& scope) {
  Cursor in = node.cursor();
  const BlockId ticket = scope.readBlockTicket(in);
  in.expectEnd("the block");
  return ticket;
}

void readFrame(Fields& keys, Scope& scope, KeptText& kept) {
  const YamlNode* info = keys.find("frameInfo");
  for (const YamlNode& object : keys.items("fixedStack"))
    readObject(object, true, scope);
  for (const YamlNode& object : keys.items("stack"))
    readObject(object, false, scope);
  if (info != nullptr)
    readFrameInfo(*info, scope, kept);
}

} // namespace mcr
