#include "features/root_cause/culprit.h"

#include <algorithm>

namespace loupe {

Culprit CulpritOf(const DataFlow& flow, const Lineage& lineage) {
  Culprit culprit{lineage.origin()};
  if (lineage.cause == Cause::kConstant && flow.framework().blames_conversion) {
    const auto nan = std::find_if(lineage.links.begin(), lineage.links.end(),
                                  [](const Link& link) { return link.fault == kNaN; });
    if (nan != lineage.links.end()) culprit.link = *nan;
  }
  const Value value = culprit.link.value;
  culprit.is_gradient = flow.ContextOf(value).is_gradient;
  if (lineage.cause != Cause::kUntraced) {
    culprit.forward = ForwardOf(flow, value);
  } else if (culprit.is_gradient || value.is_trace()) {
    culprit.suspects = SlopeSuspectsOf(flow, value);
    if (const std::vector<Value>& suspects = culprit.suspects.values; !suspects.empty()) {
      culprit.forward = {suspects[0], suspects.size() == 1};
      culprit.is_gradient = true;
    }
  }
  if (flow.FamilyOf(value) == OpFamily::kRead &&
      (lineage.cause == Cause::kVariable || lineage.cause == Cause::kUntraced)) {
    culprit.write = UnseenWriteBehind(flow, value);
  }
  // A recorder gives a gradient the stack of its forward op, and adds to it for a custom gradient.
  const bool has_own_line = flow.framework().context_of == nullptr;
  culprit.stack = culprit.write ? culprit.write->stack
                                : StackOf(flow.dump(), has_own_line ? value : culprit.op());
  return culprit;
}

}  // namespace loupe
