#include "Subtarget.h"

#include "target/Features.h"

#include <llvm/TargetParser/Triple.h>

namespace mcr::powerpc {
namespace {

constexpr Words kWords32{.bytes = 4,
                         .first = reg::R0,
                         .zero = reg::ZERO,
                         .link = reg::LR,
                         .anyClass = rc::GPRC,
                         .baseClass = rc::GPRC_and_GPRC_NOR0,
                         .load = op::LWZ,
                         .store = op::STW,
                         .storeUpdate = op::STWU,
                         .storeUpdateIndexed = op::STWUX,
                         .li = op::LI,
                         .lis = op::LIS,
                         .ori = op::ORI,
                         .addi = op::ADDI,
                         .addis = op::ADDIS,
                         .add = op::ADD4,
                         .subtractFrom = op::SUBF,
                         .bitOr = op::OR,
                         .fromLink = op::MFLR,
                         .toLink = op::MTLR};

constexpr Words kWords64{.bytes = 8,
                         .first = reg::X0,
                         .zero = reg::ZERO8,
                         .link = reg::LR8,
                         .anyClass = rc::G8RC,
                         .baseClass = rc::G8RC_and_G8RC_NOX0,
                         .load = op::LD,
                         .store = op::STD,
                         .storeUpdate = op::STDU,
                         .storeUpdateIndexed = op::STDUX,
                         .li = op::LI8,
                         .lis = op::LIS8,
                         .ori = op::ORI8,
                         .addi = op::ADDI8,
                         .addis = op::ADDIS8,
                         .add = op::ADD8,
                         .subtractFrom = op::SUBF8,
                         .bitOr = op::OR8,
                         .fromLink = op::MFLR8,
                         .toLink = op::MTLR8};

} // namespace

Subtarget::Subtarget(const TargetSpec& spec) : features(resolveFeatures(mode::bits32, spec)) {
  const llvm::Triple triple(spec.triple);
  if (triple.isPPC64())
    abi = triple.isLittleEndian() || triple.isPPC64ELFv2ABI() ? Abi::ElfV2 : Abi::ElfV1;
  if (triple.isOSAIX())
    unbuiltMode = "AIX";
  else if (!triple.isOSBinFormatELF())
    unbuiltMode = "PowerPC with an object format other than ELF";
  else if (has(feature::spe))
    unbuiltMode = "the PowerPC signal processing engine (SPE)";
  else if (has(feature::rop_protect))
    unbuiltMode = "return address hashing (rop-protect)";
}

const Words& Subtarget::words() const { return is64Bit() ? kWords64 : kWords32; }

std::uint32_t Subtarget::linkageBytes() const {
  if (abi == Abi::SystemV32)
    return 8;
  return abi == Abi::ElfV1 ? 48 : 32;
}

std::uint32_t Subtarget::redZone(const Function& fn) const {
  return is64Bit() && !fn.declaration.has("noredzone") ? 288 : 0;
}

} // namespace mcr::powerpc
