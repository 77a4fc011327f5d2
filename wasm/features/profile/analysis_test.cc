#include "features/profile/analysis.h"

#include <gtest/gtest.h>

#include <tuple>

#include "testing/random.h"

namespace loupe {
namespace {

constexpr int64_t kRandomTicks = 60;

// Ops that overlap, tie and have no length, on two tracks.
void AddRandomOps(Trace& trace, Random& random) {
  for (const Bytes thread : {"a", "b"}) trace.TrackOf(trace.ProcessOf("p"), thread);
  for (uint32_t count = 1 + random.Below(25); count > 0; --count) {
    trace.Add(TraceSpan{.start = random.Below(kRandomTicks / 2),
                        .length = random.Below(kRandomTicks / 2),
                        .name = trace.InternName(std::to_string(random.Below(6))),
                        .track = random.Below(2)});
  }
}

TEST(TraceAnalysis, EachMomentGoesToTheOpThatStartedLast) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    Trace trace;
    AddRandomOps(trace, random);
    std::vector<double> self(trace.names.size());
    int64_t busy = 0;
    for (int64_t time = 0; time < kRandomTicks; ++time) {
      bool is_busy = false;
      for (uint32_t track = 0; track < 2; ++track) {
        std::tuple<int64_t, int64_t, uint32_t> owner{-1, 0, kNone};
        for (uint32_t span = 0; span < trace.size(); ++span) {
          if (trace.track_ids[span] != track || trace.starts[span] > time) continue;
          if (time >= trace.end(span)) continue;
          is_busy = true;
          owner = std::max(owner, {trace.starts[span], -trace.lengths[span], span});
        }
        if (std::get<2>(owner) != kNone) ++self[trace.name_ids[std::get<2>(owner)]];
      }
      busy += is_busy;
    }
    const TraceAnalysis analysis(trace);
    for (uint32_t name = 0; name < self.size(); ++name) {
      EXPECT_EQ(analysis.ops[name].self, self[name]) << round;
    }
    const TimeSplit split = analysis.Split({0, kRandomTicks});
    EXPECT_NEAR(split[StepPart::kHost], analysis.Micros(busy), 1e-9) << round;
    EXPECT_NEAR(split.Total(), analysis.Micros(kRandomTicks), 1e-9) << round;
  }
}

TEST(TraceAnalysis, BlocksStandForEverySpanOnceAtAnyWidth) {
  Random random(2);
  for (int round = 0; round < 300; ++round) {
    Trace trace;
    AddRandomOps(trace, random);
    const TraceLayout layout(trace);
    double count = 0;
    for (uint32_t lane = 0; lane < layout.lanes().size(); ++lane) {
      const Float64Array blocks = layout.BlocksIn({lane, 0, 1, 1 + random.Below(40), 99}).blocks;
      for (size_t at = 0; at < blocks.size(); at += LaneBlocks::kStride) count += blocks[at + 3];
    }
    EXPECT_EQ(count, trace.size()) << round;
  }
}

}  // namespace
}  // namespace loupe
