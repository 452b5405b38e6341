#include "ir/MemOperand.h"

#include <gtest/gtest.h>

#include <set>

namespace mcr {
namespace {

TEST(MemFlags, PacksItsFieldsAtFixedPlaces) {
  EXPECT_EQ(MemFlags(8).withVolatile(true).with(LoadExtension::Sign).with(IndexMode::PostIncrement).bits(),
            0x12E);
  EXPECT_EQ(MemFlags(1).withTruncation(true).bits(), 0x41);
  EXPECT_TRUE(MemFlags(1).withTruncation(true).truncates());
}

TEST(MemFlags, FieldsRoundTripAloneAndMakeAccessesDistinct) {
  std::set<std::uint16_t> seen;
  for (std::uint64_t alignment = 1; alignment != 0; alignment <<= 1)
    for (const LoadExtension extension : IdRange<LoadExtension>(4))
      for (const IndexMode mode : IdRange<IndexMode>(5))
        for (const bool isVolatile : {false, true}) {
          // Each field first holds something else, which must leave no trace.
          const MemFlags full = MemFlags(alignment).with(LoadExtension::Zero).with(IndexMode::PostIncrement);
          const MemFlags flags = full.withVolatile(true).with(extension).with(mode).withVolatile(isVolatile);
          EXPECT_EQ(flags.alignment(), alignment);
          EXPECT_EQ(flags.extension(), extension);
          EXPECT_EQ(flags.mode(), mode);
          EXPECT_EQ(flags.isVolatile(), isVolatile);
          EXPECT_EQ(flags.hasOffsetOperand(), mode != IndexMode::Unindexed);
          EXPECT_TRUE(seen.insert(flags.bits()).second);
        }
}

} // namespace
} // namespace mcr
