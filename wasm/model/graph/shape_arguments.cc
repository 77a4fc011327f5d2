#include "model/graph/shape_arguments.h"

#include <unordered_map>

#include "model/graph/shape_attributes.h"

namespace loupe {

void CopyArgumentShapes(const pb::Graph& optimised, pb::Graph& graph) {
  std::unordered_map<int64_t, const pb::Node*> arguments;
  for (const pb::Node& node : optimised.node()) {
    if (node.op() == "_Arg") arguments[AttributeOf(node, "index").i()] = &node;
  }
  for (pb::Node& node : *graph.mutable_node()) {
    if (node.op() != "_Arg") continue;
    const auto found = arguments.find(AttributeOf(node, "index").i());
    if (found == arguments.end()) continue;
    for (const pb::Attribute& attribute : found->second->attr()) {
      if (IsListed(attribute.key(), "_handle_dtypes _handle_shapes _output_shapes") &&
          !AttributeOf(node, attribute.key()).has_list()) {
        *node.add_attr() = attribute;
      }
    }
  }
}

}  // namespace loupe
