#include "features/data_flow/reach.h"

#include <set>

namespace loupe {

Reach ReachOf(Port tensor, const Graphs& graphs, const Wiring& wiring, const Timeline& timeline) {
  Reach reach;
  std::set<Port> seen = {tensor};
  std::vector<Port> open = {tensor};
  const auto pass_through = [&](const Consumer& consumer) {
    const Op& op = graphs.ops()[consumer.op];
    if (op.output_tensor_ids.empty()) reach.is_output = true;
    for (uint32_t slot = 0; slot < op.output_tensor_ids.size(); ++slot) {
      const Port output{consumer.op, static_cast<int32_t>(slot)};
      if ((op.type == "IdentityN" && slot != consumer.input) || !seen.insert(output).second)
        continue;
      (timeline.MomentsOf(output).empty() ? open : reach.traced).push_back(output);
    }
  };

  while (!open.empty()) {
    const Port port = open.back();
    open.pop_back();
    bool is_taken = false;
    for (const Consumer& consumer : wiring.consumers(port.op)) {
      const OpFamily family = wiring.family(consumer.op);
      if (consumer.slot != port.slot || family == OpFamily::kShapeOnly) continue;
      is_taken = true;
      if (IsWrite(family)) {
        reach.writers.push_back(consumer.op);
      } else if (family == OpFamily::kCall) {
        reach.enters_call = true;
      } else if (IsPredicate(family)) {
        reach.is_tested = true;
        reach.is_checked = reach.is_checked || family == OpFamily::kFiniteTest;
      } else if (family == OpFamily::kOutput) {
        reach.is_output = true;
      } else {
        reach.is_output = reach.is_output || family == OpFamily::kAssertion;
        pass_through(consumer);
      }
    }
    if (is_taken) continue;
    const bool is_result =
        wiring.family(port.op) == OpFamily::kIdentity && wiring.position(port.op) != kNone;
    if (is_result) {
      reach.results.push_back(wiring.position(port.op));
    } else {
      reach.has_loose_end = true;
    }
  }
  return reach;
}

}  // namespace loupe
