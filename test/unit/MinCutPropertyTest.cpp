// MinCut on seeded random graphs, against trying every partition.
#include "analysis/MinCut.h"
#include "utils/generate/Random.h"

#include <gtest/gtest.h>

namespace mcr {
namespace {

using generate::Random;

struct Link {
  MinCut::Node from, to;
  float cost, reverseCost;
};

/// Bit N of `sourceSide` stands for node N.
double costOf(const std::vector<Link>& links, unsigned sourceSide) {
  double total = 0;
  for (const Link& link : links) {
    const bool from = ((sourceSide >> link.from) & 1) != 0, to = ((sourceSide >> link.to) & 1) != 0;
    total += from == to ? 0 : from ? link.cost : link.reverseCost;
  }
  return total;
}

float randomCost(Random& random) {
  return random.percent(8) ? MinCut::kUncuttable : static_cast<float>(random.below(6)) / 4;
}

TEST(MinCutProperty, FindsTheCheapestCutNearestToTheSink) {
  MinCut cut;
  std::size_t impossible = 0, tied = 0;
  for (std::uint64_t seed = 0; seed < 5000; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto nodes = static_cast<MinCut::Node>(2 + random.below(8));
    std::vector<Link> links(random.below(std::size_t{4} * nodes));
    for (Link& link : links)
      link = {static_cast<MinCut::Node>(random.below(nodes)), static_cast<MinCut::Node>(random.below(nodes)),
              randomCost(random), random.percent(40) ? randomCost(random) : 0};

    // The source sides of the cheapest cuts are closed under union and intersection.
    double cheapest = 1e40;
    unsigned smallest = 0, largest = 0;
    for (unsigned side = 1; side < 1U << nodes; side += 4) {
      const double cost = costOf(links, side);
      if (cost < cheapest)
        smallest = largest = side;
      cheapest = std::min(cheapest, cost);
      smallest &= cost == cheapest ? side : ~0U;
      largest |= cost == cheapest ? side : 0;
    }

    cut.reset(nodes - 2);
    for (const Link& link : links)
      cut.addEdge(link.from, link.to, link.cost, link.reverseCost);
    const float cost = cut.solve();
    if (cheapest >= MinCut::kUncuttable) {
      ASSERT_GE(cost, MinCut::kUncuttable);
      ++impossible;
      continue;
    }
    unsigned side = 0;
    for (MinCut::Node node = 0; node < nodes; ++node)
      side |= cut.onSourceSide(node) ? 1U << node : 0;
    ASSERT_NEAR(cost, cheapest, 1e-3);
    ASSERT_EQ(side, largest);
    tied += smallest != largest ? 1 : 0;
  }
  EXPECT_GT(impossible, 100U);
  EXPECT_GT(tied, 100U);
}

} // namespace
} // namespace mcr
