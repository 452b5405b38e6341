#include "x86/Moves.h"

#include "x86/RareOpcodes.h"

#include <algorithm>

namespace mcr::x86 {
namespace {

using namespace op;

constexpr Move kMoves[] = {
    {MOV8rm, MOV8mr, 1},
    {MOV8rm_NOREX, MOV8mr_NOREX, 1},
    {MOV16rm, MOV16mr, 2},
    {MOV32rm, MOV32mr, 4},
    {MOV64rm, MOV64mr, 8},
    {MMX_MOVQ64rm, MMX_MOVQ64mr, 8},
    {LD_Fp32m, ST_Fp32m, 4},
    {LD_Fp64m, ST_Fp64m, 8},
    {LD_Fp80m, ST_FpP80m, 10},
    {KMOVWkm, KMOVWmk, 2},
    {KMOVDkm, KMOVDmk, 4},
    {KMOVQkm, KMOVQmk, 8},
    {KMOVWkm_EVEX, KMOVWmk_EVEX, 2},
    {KMOVDkm_EVEX, KMOVDmk_EVEX, 4},
    {KMOVQkm_EVEX, KMOVQmk_EVEX, 8},
    {MASKPAIR16LOAD, MASKPAIR16STORE, 4},
    {MOVSSrm_alt, MOVSSmr, 4},
    {VMOVSSrm_alt, VMOVSSmr, 4},
    {VMOVSSZrm_alt, VMOVSSZmr, 4},
    {MOVSDrm_alt, MOVSDmr, 8},
    {VMOVSDrm_alt, VMOVSDmr, 8},
    {VMOVSDZrm_alt, VMOVSDZmr, 8},
    {MOVAPSrm, MOVAPSmr, 16, 16},
    {MOVUPSrm, MOVUPSmr, 16},
    {MOVAPDrm, MOVAPDmr, 16, 16},
    {MOVUPDrm, MOVUPDmr, 16},
    {MOVDQArm, MOVDQAmr, 16, 16},
    {MOVDQUrm, MOVDQUmr, 16},
    {VMOVAPSrm, VMOVAPSmr, 16, 16},
    {VMOVUPSrm, VMOVUPSmr, 16},
    {VMOVAPDrm, VMOVAPDmr, 16, 16},
    {VMOVUPDrm, VMOVUPDmr, 16},
    {VMOVDQArm, VMOVDQAmr, 16, 16},
    {VMOVDQUrm, VMOVDQUmr, 16},
    {VMOVAPSYrm, VMOVAPSYmr, 32, 32},
    {VMOVUPSYrm, VMOVUPSYmr, 32},
    {VMOVAPDYrm, VMOVAPDYmr, 32, 32},
    {VMOVUPDYrm, VMOVUPDYmr, 32},
    {VMOVDQAYrm, VMOVDQAYmr, 32, 32},
    {VMOVDQUYrm, VMOVDQUYmr, 32},
    {VMOVAPSZ128rm, VMOVAPSZ128mr, 16, 16},
    {VMOVUPSZ128rm, VMOVUPSZ128mr, 16},
    {VMOVAPDZ128rm, VMOVAPDZ128mr, 16, 16},
    {VMOVUPDZ128rm, VMOVUPDZ128mr, 16},
    {VMOVDQA64Z128rm, VMOVDQA64Z128mr, 16, 16},
    {VMOVDQU64Z128rm, VMOVDQU64Z128mr, 16},
    {VMOVAPSZ256rm, VMOVAPSZ256mr, 32, 32},
    {VMOVUPSZ256rm, VMOVUPSZ256mr, 32},
    {VMOVAPDZ256rm, VMOVAPDZ256mr, 32, 32},
    {VMOVUPDZ256rm, VMOVUPDZ256mr, 32},
    {VMOVDQA64Z256rm, VMOVDQA64Z256mr, 32, 32},
    {VMOVDQU64Z256rm, VMOVDQU64Z256mr, 32},
    {VMOVAPSZrm, VMOVAPSZmr, 64, 64},
    {VMOVUPSZrm, VMOVUPSZmr, 64},
    {VMOVAPDZrm, VMOVAPDZmr, 64, 64},
    {VMOVUPDZrm, VMOVUPDZmr, 64},
    {VMOVDQA64Zrm, VMOVDQA64Zmr, 64, 64},
    {VMOVDQU64Zrm, VMOVDQU64Zmr, 64},
    {VMOVAPSZ128rm_NOVLX, VMOVAPSZ128mr_NOVLX, 16, 16},
    {VMOVUPSZ128rm_NOVLX, VMOVUPSZ128mr_NOVLX, 16},
    {VMOVAPSZ256rm_NOVLX, VMOVAPSZ256mr_NOVLX, 32, 32},
    {VMOVUPSZ256rm_NOVLX, VMOVUPSZ256mr_NOVLX, 32},
};

/// By opcode, one more than its position in `kMoves`.
constexpr auto kMoveIndex = [] {
  constexpr Opcode kLast = std::max(std::ranges::max(kMoves, {}, &Move::load).load,
                                    std::ranges::max(kMoves, {}, &Move::store).store);
  std::array<std::uint8_t, index(kLast) + 1> positions{};
  std::uint8_t position = 0;
  for (const Move& move : kMoves)
    positions[index(move.load)] = positions[index(move.store)] = ++position;
  return positions;
}();

struct ByEncoding {
  Opcode legacy, vex, evex;
  Opcode evexAt512; ///< Without AVX512VL, only 512-bit instructions reach the upper registers.
};

struct VectorLoads {
  std::uint32_t bytes;
  ByEncoding aligned, unaligned;
};

constexpr ByEncoding kSingle{MOVSSrm_alt, VMOVSSrm_alt, VMOVSSZrm_alt, VMOVSSZrm_alt};
constexpr ByEncoding kDouble{MOVSDrm_alt, VMOVSDrm_alt, VMOVSDZrm_alt, VMOVSDZrm_alt};

// Half floats have slots of four bytes, and move as singles do.
constexpr VectorLoads kVectorLoads[] = {
    {4, kSingle, kSingle},
    {8, kDouble, kDouble},
    {16,
     {MOVAPSrm, VMOVAPSrm, VMOVAPSZ128rm, VMOVAPSZ128rm_NOVLX},
     {MOVUPSrm, VMOVUPSrm, VMOVUPSZ128rm, VMOVUPSZ128rm_NOVLX}},
    {32,
     {VMOVAPSYrm, VMOVAPSYrm, VMOVAPSZ256rm, VMOVAPSZ256rm_NOVLX},
     {VMOVUPSYrm, VMOVUPSYrm, VMOVUPSZ256rm, VMOVUPSZ256rm_NOVLX}},
    {64, {VMOVAPSZrm, VMOVAPSZrm, VMOVAPSZrm, VMOVAPSZrm}, {VMOVUPSZrm, VMOVUPSZrm, VMOVUPSZrm, VMOVUPSZrm}},
};

struct OtherLoad {
  RegClassId members;
  Opcode load;
};

constexpr OtherLoad kOtherLoads[] = {
    {rc::GR64, MOV64rm},   {rc::GR32, MOV32rm},   {rc::GR16, MOV16rm},   {rc::GR8, MOV8rm},
    {rc::RFP80, LD_Fp32m}, {rc::RFP80, LD_Fp64m}, {rc::RFP80, LD_Fp80m}, {rc::VR64, MMX_MOVQ64rm},
    {rc::VK64, KMOVWkm},   {rc::VK64, KMOVDkm},   {rc::VK64, KMOVQkm},   {rc::VK16PAIR, MASKPAIR16LOAD},
};

const Move* chooseVectorMove(const X86Target& target, PhysReg reg, std::uint32_t bytes,
                             std::uint32_t alignment) {
  const auto* loads = std::ranges::find(kVectorLoads, bytes, &VectorLoads::bytes);
  if (loads == std::end(kVectorLoads))
    return nullptr;
  const ByEncoding& forms = alignment >= bytes ? loads->aligned : loads->unaligned;
  if (target.description.contains(bytes == 32 ? rc::VR256 : rc::VR128, reg))
    return findMove(target.has(feature::avx) ? forms.vex : forms.legacy);
  return findMove(target.has(feature::avx512vl) ? forms.evex : forms.evexAt512);
}

} // namespace

const Move* findMove(Opcode opcode) {
  const std::uint8_t position = index(opcode) < kMoveIndex.size() ? kMoveIndex[index(opcode)] : 0;
  return position != 0 ? &kMoves[position - 1] : nullptr;
}

const Move* chooseMove(const X86Target& target, PhysReg reg, std::uint32_t bytes, std::uint32_t alignment) {
  const Description& description = target.description;
  if (target.is64Bit && description.contains(rc::GR8_ABCD_H, reg))
    return findMove(MOV8rm_NOREX);
  for (const OtherLoad& other : kOtherLoads)
    if (description.contains(other.members, reg) && findMove(other.load)->bytes == bytes)
      return findMove(other.load);
  const RegClassId vectors = bytes == 64 ? rc::VR512 : (bytes == 32 ? rc::VR256X : rc::VR128X);
  return description.contains(vectors, reg) ? chooseVectorMove(target, reg, bytes, alignment) : nullptr;
}

} // namespace mcr::x86
