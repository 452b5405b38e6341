#include "passes/ssa/Timelines.h"

#include <gtest/gtest.h>

#include <random>

namespace mcr::ssa {
namespace {

constexpr std::uint32_t kRegisters = 60;
constexpr Time kEnd = 600;

/// A group as plain tables of lanes by time.
struct Model {
  bool conflicts(const Model& other) const {
    for (Time time = 0; time < kEnd; ++time)
      if (((written[time] & other.live[time]) | (live[time] & other.written[time])) != 0)
        return true;
    return false;
  }
  void absorb(const Model& other) {
    for (Time time = 0; time < kEnd; ++time) {
      live[time] |= other.live[time];
      written[time] |= other.written[time];
    }
  }

  std::vector<LaneMask> live = std::vector<LaneMask>(kEnd);
  std::vector<LaneMask> written = std::vector<LaneMask>(kEnd);
};

/// A few short lives for each register. Some start with a copy, which the models take to be harmless.
Lifetimes randomLifetimes(std::mt19937& random, IdVector<VReg, Model>& models) {
  std::vector<std::pair<VReg, Segment>> segments;
  std::vector<std::pair<VReg, Write>> writes;
  for (const VReg reg : models.ids()) {
    for (Time start = random() % 200; start + 8 < kEnd; start += 8 + (random() % 400)) {
      const Segment segment{start, static_cast<Time>(start + 1 + (random() % 7)), 1 + (random() % 3)};
      const bool isCopy = random() % 2 == 0;
      segments.emplace_back(reg, segment);
      writes.push_back({reg, {start, isCopy ? CopyId{} : CopyId::None, segment.lanes}});
      std::fill(&models[reg].live[start], &models[reg].live[segment.end], segment.lanes);
      models[reg].written[start] = isCopy ? 0 : segment.lanes;
    }
  }
  Lifetimes lifetimes;
  lifetimes.segments = {kRegisters, segments};
  lifetimes.writes = {kRegisters, writes};
  return lifetimes;
}

TEST(Timelines, AgreeWithTablesOfLanesThroughRandomUnions) {
  unsigned conflicts = 0;
  unsigned unions = 0;
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    IdVector<VReg, Model> models(kRegisters);
    Timelines timelines(randomLifetimes(random, models), kRegisters);
    std::vector<VReg> groups;
    for (const VReg reg : models.ids())
      groups.push_back(reg);
    for (unsigned attempt = 0; attempt < 150 && groups.size() > 1; ++attempt) {
      std::swap(groups[random() % groups.size()], groups.back());
      const VReg narrow = groups.back();
      const VReg wide = groups[random() % (groups.size() - 1)];
      const bool conflict = models[wide].conflicts(models[narrow]);
      ASSERT_EQ(conflict,
                timelines.conflict(
                    wide, narrow, [](LaneMask lanes) { return lanes; }, [](CopyId) { return true; }));
      ++(conflict ? conflicts : unions);
      if (conflict)
        continue;
      timelines.unite(wide, narrow, {});
      models[wide].absorb(models[narrow]);
      groups.pop_back();
      for (Time time = 0; time < kEnd; ++time)
        ASSERT_EQ(models[wide].live[time], timelines.liveLanes(wide, time));
    }
  }
  EXPECT_GT(conflicts, 500U);
  EXPECT_GT(unions, 500U);
}

} // namespace
} // namespace mcr::ssa
