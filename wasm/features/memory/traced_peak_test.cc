#include "features/memory/traced_peak.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "io/wire.h"
#include "proto/graph.pb.h"
#include "testing/proto_writer.h"

namespace loupe {
namespace {

// A node with one output.
struct Step {
  std::string name;
  int64_t start_us;
  int64_t duration_us;
  int64_t bytes;
  std::vector<std::string> inputs;
  std::string device = "cpu";
  int32_t slot = 0;
  std::vector<int64_t> swapped_inputs;
};

std::vector<DevicePeak> PeaksOf(const std::vector<Step>& steps) {
  RecordedStep trace;
  Proto nodes;
  for (const Step& step : steps) {
    RecordedOp op{.name = step.name, .start_us = step.start_us, .compute_us = step.duration_us};
    op.outputs.push_back({step.slot, step.bytes});
    trace.devices.push_back({step.device, {op}});

    const Proto swapped = Proto().Message(1, Proto().Packed(3, step.swapped_inputs));
    Proto node = Proto().Text(1, step.name);
    node.Message(5, Proto().Text(1, "_swap_to_host").Message(2, swapped));
    for (const std::string& input : step.inputs) node.Text(3, input);
    nodes.Message(1, node);
  }
  pb::Graph graph;
  EXPECT_TRUE(Parse(nodes.bytes(), graph));
  return TracedPeaks(trace, graph);
}

// "cpu 3: a:0 b:0; "
std::string Describe(const std::vector<Step>& steps) {
  std::string text;
  for (const auto& [device, bytes, live] : PeaksOf(steps)) {
    text.append(device).append(" ").append(std::to_string(bytes)) += ":";
    for (const LiveTensor& tensor : live)
      text += " " + tensor.node + ":" + std::to_string(tensor.slot);
    text += "; ";
  }
  return text;
}

TEST(TracedPeak, TensorOverlapsWithWhatStartsInItsLastMicrosecond) {
  EXPECT_EQ(Describe({{"a", 0, 5, 1}, {"b", 5, 1, 2}}), "cpu 3: a:0 b:0; ");
  EXPECT_EQ(Describe({{"a", 0, 5, 1}, {"b", 6, 1, 2}}), "cpu 2: b:0; ");
}

TEST(TracedPeak, EarliestOfEqualPeaksIsReported) {
  EXPECT_EQ(Describe({{"a", 9, 1, 4}, {"b", 0, 1, 4}}), "cpu 4: b:0; ");
}

TEST(TracedPeak, ConsumerOnAnyDeviceKeepsATensorAlive) {
  EXPECT_EQ(Describe({{"a", 0, 1, 1}, {"b", 5, 1, 2}, {"c", 8, 1, 0, {"a"}, "other"}}),
            "cpu 3: a:0 b:0; other 0:; ");
}

TEST(TracedPeak, OnlyADataInputOfTheSameSlotCounts) {
  const auto with_input = [](const std::string& input) {
    return Describe({{"a", 0, 1, 1, {}, "cpu", 2}, {"b", 5, 1, 2, {input}}});
  };
  EXPECT_EQ(with_input("a:2"), "cpu 3: a:2 b:0; ");
  for (const std::string input : {"a", "^a", "a:2x", "absent"}) {
    EXPECT_EQ(with_input(input), "cpu 2: b:0; ") << input;
  }
}

TEST(TracedPeak, SwappedInputIsFreedEarlyOnAGpuOnly) {
  const auto peak_on = [](const std::string& device) {
    return PeaksOf({{"a", 0, 1, 1, {}, device},
                    {"b", 0, 1, 2, {}, device},
                    {"c", 5, 1, 4, {"a", "b"}, device, 0, {1}}})[0]
        .bytes;
  };
  EXPECT_EQ(peak_on("/device:GPU:0"), 5);
  EXPECT_EQ(peak_on("/gpu:0"), 5);
  EXPECT_EQ(peak_on("/device:CPU:0"), 7);
}

TEST(TracedPeak, LaterRecordOfANodeGivesSizeAndBirth) {
  EXPECT_EQ(Describe({{"a", 0, 1, 100}, {"b", 0, 1, 2}, {"a", 5, 1, 3}}), "cpu 3: a:0; ");
}

TEST(TracedPeak, AbsurdFiguresSaturate) {
  EXPECT_EQ(PeaksOf({{"a", INT64_MAX, INT64_MAX, INT64_MAX}, {"b", INT64_MAX, 1, 9}})[0].bytes,
            INT64_MAX);
}

TEST(TracedPeak, AgreesWithSummingEveryMicrosecond) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    std::vector<Step> steps;
    std::vector<int64_t> last_use_us;
    for (uint32_t i = 0; i < 10; ++i) {
      const uint32_t input = random.Below(i + 1);
      steps.push_back({std::to_string(i),
                       random.Below(40),
                       random.Below(5),
                       int64_t{random.Below(9)} << 30,
                       {std::to_string(input)}});
      last_use_us.push_back(steps[i].start_us + steps[i].duration_us);
      last_use_us[input] = std::max(last_use_us[input], last_use_us[i]);
    }
    int64_t peak = 0;
    for (int64_t now_us = 0; now_us < 50; ++now_us) {
      int64_t total = 0;
      for (size_t i = 0; i < steps.size(); ++i) {
        if (steps[i].start_us <= now_us && now_us <= last_use_us[i]) total += steps[i].bytes;
      }
      peak = std::max(peak, total);
    }
    ASSERT_EQ(PeaksOf(steps)[0].bytes, peak) << seed;
  }
}

}  // namespace
}  // namespace loupe
