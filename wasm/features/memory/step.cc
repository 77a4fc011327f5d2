#include "features/memory/step.h"

#include <algorithm>

#include "base/text.h"
#include "model/graph/node_attributes.h"

namespace loupe {

void TimedStep::Produce(uint32_t tensor, uint32_t op) {
  StepTensor& life = tensors[tensor];
  life.producer = op;
  life.birth_us = ops[op].start_us;
  const int64_t end_us = std::max(ops[op].start_us, ops[op].end_us);
  if (end_us < life.last_use_us) return;
  life.last_use_us = end_us;
  life.keeper = op;
}

void TimedStep::Consume(uint32_t tensor, uint32_t op) {
  uses.push_back({tensor, op});
  StepTensor& life = tensors[tensor];
  if (ops[op].end_us < life.last_use_us) return;
  life.last_use_us = ops[op].end_us;
  life.keeper = op;
}

int64_t TimedStep::DurationUs() const {
  int64_t end_us = 0;
  for (const StepOp& op : ops) end_us = std::max({end_us, op.start_us, op.end_us});
  return SaturatingAdd(end_us, 1);
}

bool IsSwappedToHost(const pb::Node& node, int input, std::string_view device) {
  return std::ranges::count(AttributeOf(node, "_swap_to_host").list().i(), input) > 0 &&
         ContainsIgnoringCase(device, "GPU:");
}

int64_t SaturatingAdd(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (!__builtin_add_overflow(a, b, &sum)) return sum;
  return b < 0 ? INT64_MIN : INT64_MAX;
}

}  // namespace loupe
