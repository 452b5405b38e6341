// The code that needs no pattern, as every target has it: inline assembly, copies and their kin.
#pragma once

#include "Builder.h"

namespace mcr::generate {

/// The first `counts` registers of the channels.
std::vector<Held> registersOf(std::span<const Channel> channels, std::span<const std::size_t> counts);

/// One operation of the profile, copy or piece of assembly; never a call.
void addFiller(Builder& builder);
/// Defines the value by an operation, a copy or assembly.
void produce(Builder& builder, VReg value);
/// Reads the values, so that they live until here and their contents can be observed.
void consume(Builder& builder, std::span<const VReg> values);

void defineByAssembly(Builder& builder, std::span<const VReg> values);
/// With ties, early clobbers, fixed registers and clobbers. If it has a target, it is an `asm goto`.
void addAssembly(Builder& builder, std::optional<std::size_t> target = std::nullopt);

/// Fills many registers of one class, to be held, out of those that `allowed` has.
void holdRegisters(Builder& builder, const RegSet& allowed);
/// Reads the last few held registers, down to no fewer than `keep`, and lets go of them.
void releaseRegisters(Builder& builder, std::size_t keep);

} // namespace mcr::generate
