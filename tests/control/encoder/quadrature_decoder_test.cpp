#include "control/encoder/quadrature_decoder.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <fstream>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "control/encoder/edge_speed.h"

namespace motord::control {
namespace {

// The edges of a shaft that makes these steps, 100 µs apart.
std::vector<LineEdge> edges_of(const std::vector<int>& steps) {
  std::vector<LineEdge> edges;
  unsigned phase = 0;
  for (const int step : steps) {
    const unsigned next = (phase + static_cast<unsigned>(step)) % 4;
    const bool on_b = (phase >= 2) != (next >= 2);
    const auto number = static_cast<std::uint32_t>(edges.size() + 1);
    edges.push_back({number * 100'000LL, number, on_b, on_b ? next >= 2 : next == 1 || next == 2});
    phase = next;
  }
  return edges;
}

QuadratureDecoder decoded(const std::vector<LineEdge>& edges, std::size_t per_read = 1) {
  QuadratureDecoder decoder({});
  for (std::size_t i = 0; i < edges.size(); ++i) {
    decoder.add(edges[i]);
    if (i % per_read == 0) decoder.decode(edges[i].time_ns);
  }
  decoder.decode(1'000'000'000'000);
  return decoder;
}

std::vector<int> random_walk() {
  std::vector<int> steps;
  int direction = 1;
  for (const int run : *rc::gen::container<std::vector<int>>(rc::gen::inRange(1, 30))) {
    steps.insert(steps.end(), static_cast<std::size_t>(run), direction);
    direction = -direction;
  }
  return steps;
}

int net_of(const std::vector<int>& steps) { return std::accumulate(steps.begin(), steps.end(), 0); }

// A walk of up to three times the history's length, with an edge lost, misread or slow here and
// there.
std::vector<LineEdge> flawed_edges() {
  std::vector<int> steps = random_walk();
  steps.insert(steps.end(), *rc::gen::inRange(0, 3 * StepHistory::kCapacity),
               *rc::gen::element(-1, 1));
  std::mt19937 random(*rc::gen::arbitrary<std::uint32_t>());
  std::vector<LineEdge> edges;
  std::int64_t paused_ns = 0;
  for (LineEdge edge : edges_of(steps)) {
    const auto accident = random() % 200;
    if (accident == 0) edge.level = !edge.level;
    if (accident == 1) paused_ns += StepHistory::kRestNs;
    edge.time_ns += paused_ns - (accident == 2 ? 150'000 : 0);
    if (accident != 3) edges.push_back(edge);
  }
  return edges;
}

auto state_of(const QuadratureDecoder& decoder) {
  std::vector<std::int64_t> state{decoder.count(), decoder.counts().on_a, decoder.counts().on_b,
                                  decoder.counts().lost, decoder.history().run()};
  for (const Step& step : decoder.history().steps()) {
    state.insert(state.end(), {step.time_ns, step.cell_left, step.direction, step.timed ? 1 : 0});
  }
  return state;
}

TEST(Decoder, TakesAWholeReadAsItWouldEachEdge) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<LineEdge> edges = flawed_edges();
    const QuadratureDecoder::Start start{.invert = *rc::gen::arbitrary<bool>()};
    const auto per_read = *rc::gen::element<std::size_t>(1, 11, 300, 5000);
    QuadratureDecoder singly(start, 12);
    QuadratureDecoder wholly(start, 12);
    for (std::span<const LineEdge> rest = edges; !rest.empty();) {
      const auto read = rest.first(std::min(per_read, rest.size()));
      rest = rest.subspan(read.size());
      for (const LineEdge& edge : read) singly.add(edge);
      wholly.add(read, [](const LineEdge& edge) { return edge.on_b; });
      singly.decode(read.back().time_ns);
      wholly.decode(read.back().time_ns);
    }
    RC_ASSERT(state_of(wholly) == state_of(singly));
  }));
}

TEST(Decoder, CountsAnyWalkExactly) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<int> steps = random_walk();
    const QuadratureDecoder decoder =
        decoded(edges_of(steps), *rc::gen::inRange<std::size_t>(1, 20));
    RC_ASSERT(decoder.count() == net_of(steps));
    RC_ASSERT(decoder.counts().lost == 0);
  }));
}

TEST(Decoder, ReordersWithinAndAcrossReadsWithoutCallingItALoss) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<int> steps = random_walk();
    std::vector<LineEdge> edges = edges_of(steps);
    int swaps = 0;
    for (std::size_t i = 1; i < edges.size(); i += 2) {
      if (edges[i].on_b == edges[i - 1].on_b || *rc::gen::arbitrary<bool>()) continue;
      std::swap(edges[i], edges[i - 1]);
      ++swaps;
    }
    const QuadratureDecoder decoder = decoded(edges, *rc::gen::inRange<std::size_t>(1, 20));
    RC_ASSERT(decoder.count() == net_of(steps));
    RC_ASSERT(decoder.counts().lost == 0);
    RC_ASSERT(decoder.counts().reordered == swaps);
  }));
}

TEST(Decoder, BridgesAGapOfAnyLengthAtSpeed) {
  for (int lost = 1; lost < 40; ++lost) {
    std::vector<LineEdge> edges = edges_of(std::vector<int>(100, -1));
    edges.erase(edges.begin() + 30, edges.begin() + 30 + lost);
    const QuadratureDecoder decoder = decoded(edges);
    EXPECT_EQ(decoder.count(), -100);
    EXPECT_EQ(decoder.counts().lost, lost);
  }
}

TEST(Decoder, ALossThatLeavesNoGapIsNeitherAReversalNorASpike) {
  for (int lost = 1; lost <= 3; ++lost) {
    std::vector<LineEdge> edges = edges_of(std::vector<int>(100, 1));
    edges.erase(edges.begin() + 30, edges.begin() + 30 + lost);
    QuadratureDecoder decoder({});
    for (std::uint32_t i = 0; i < edges.size(); ++i) {
      edges[i].sequence = i + 1;
      decoder.add(edges[i]);
      decoder.decode(edges[i].time_ns);
      if (i > 10) {
        EXPECT_NEAR(measure_edge_speed(decoder.history(), edges[i].time_ns, 1e-3).counts_per_s, 1e4,
                    1);
      }
    }
    EXPECT_EQ(decoder.count(), 100);
    EXPECT_EQ(decoder.counts().lost, lost);
  }
}

TEST(Decoder, IgnoresAWronglyReadLevelAtSpeed) {
  std::vector<LineEdge> edges = edges_of(std::vector<int>(100, 1));
  edges[50].level = !edges[50].level;
  EXPECT_EQ(decoded(edges).count(), 100);
}

TEST(Decoder, CountsPast32BitsAndThroughTheSequenceWrapping) {
  QuadratureDecoder decoder({});
  std::int64_t count = 0;
  for (std::int64_t jump = 1; jump <= 5; ++jump) {
    count += std::int64_t{1} << 30;
    decoder.add({jump * 1'000'000, static_cast<std::uint32_t>(count), true, false});
    decoder.decode(jump * 1'000'000);
  }
  EXPECT_EQ(decoder.count(), count);
}

TEST(Decoder, StartsFromAnyLevelsAndInverts) {
  QuadratureDecoder decoder({.level_a = true, .level_b = true, .invert = true});
  decoder.add({1, 1, false, false});
  decoder.decode(2);
  EXPECT_EQ(decoder.count(), -1);
}

TEST(EdgeSpeed, WholeCyclesCancelUnevenEdges) {
  std::vector<LineEdge> edges = edges_of(std::vector<int>(50, 1));
  for (LineEdge& edge : edges) edge.time_ns += edge.on_b ? 20'000 : 0;
  EXPECT_NEAR(measure_edge_speed(decoded(edges).history(), edges.back().time_ns, 1e-3).counts_per_s,
              1e4, 1e-6);
}

TEST(EdgeSpeed, LosingTheVeryFirstEdgeIsNoSpike) {
  std::vector<LineEdge> edges = edges_of({1, 1});
  edges.erase(edges.begin());
  const QuadratureDecoder decoder = decoded(edges);
  EXPECT_EQ(decoder.count(), 2);
  EXPECT_EQ(measure_edge_speed(decoder.history(), edges[0].time_ns, 1e-3).counts_per_s, 0);
}

TEST(EdgeSpeed, DecaysWhileNoEdgeComesAndIsZeroAtRest) {
  const std::vector<LineEdge> edges = edges_of(std::vector<int>(50, 1));
  const QuadratureDecoder decoder = decoded(edges);
  double before = 1e4 + 1;
  for (std::int64_t wait_ms = 1; wait_ms < 500; ++wait_ms) {
    const double speed =
        measure_edge_speed(decoder.history(), edges.back().time_ns + wait_ms * 1'000'000, 1e-3)
            .counts_per_s;
    EXPECT_GT(speed, 0);
    EXPECT_LT(speed, std::min(before, 2600.0 / static_cast<double>(wait_ms)));
    before = speed;
  }
  for (const std::int64_t wait_s : {1, 3600, 86'400 * 365}) {
    EXPECT_EQ(measure_edge_speed(decoder.history(), wait_s * 1'000'000'000, 1e-3).counts_per_s, 0);
  }
}

struct CaptureCounts {
  std::int64_t edges = 0;
  std::int64_t reversals = 0;
  std::int64_t net = 0;
  std::int64_t lost = 0;
  bool operator==(const CaptureCounts&) const = default;
};

CaptureCounts decode_capture(const std::string& path) {
  std::ifstream file(path);
  std::string header;
  std::getline(file, header);
  std::int64_t time_us = 0;
  bool a = false;
  bool b = false;
  char comma = 0;
  file >> time_us >> comma >> a >> comma >> b;
  QuadratureDecoder decoder({.level_a = a, .level_b = b});
  CaptureCounts counts;
  std::uint64_t seen = 1;
  const auto count_reversals = [&] {
    const StepHistory& history = decoder.history();
    for (; seen < history.total(); ++seen) {
      const auto age = static_cast<int>(history.total() - seen) - 1;
      if (history.back(age).direction != history.back(age + 1).direction) ++counts.reversals;
    }
  };
  for (bool was_b = b; file >> time_us >> comma >> a >> comma >> b; was_b = b) {
    decoder.add({time_us * 1000, static_cast<std::uint32_t>(++counts.edges), b != was_b,
                 b != was_b ? b : a});
    decoder.decode(time_us * 1000);
    count_reversals();
  }
  decoder.decode(time_us * 1000 + 1'000'000'000);
  count_reversals();
  counts.net = decoder.count();
  counts.lost = decoder.counts().lost;
  return counts;
}

// Captures of optical sensors from the sigrok project's public-domain dumps.
TEST(Decoder, RealCapturesGiveTheirKnownCounts) {
  const char* folder = ::secure_getenv("MOTORD_TEST_DATA");
  if (folder == nullptr) GTEST_SKIP() << "MOTORD_TEST_DATA is not set";
  EXPECT_EQ(decode_capture(std::string(folder) + "/quadrature/hdns2000_fast_x.csv"),
            (CaptureCounts{3003, 95, -67, 0}));
  EXPECT_EQ(decode_capture(std::string(folder) + "/quadrature/adns2051_fast_y.csv"),
            (CaptureCounts{4154, 72, -88, 0}));
}

}  // namespace
}  // namespace motord::control
