// A graph with its inputs resolved and its function calls inlined, for shape inference and memory
// estimates.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/graph/shapes.h"

namespace loupe {

namespace pb {
class Node;
}

constexpr uint32_t kNoFlatNode = UINT32_MAX;

// Bounds what a few bytes can claim.
constexpr int32_t kMaxOutputs = 4096;

struct FlatPort {
  uint32_t node = kNoFlatNode;  // kNoFlatNode for an input that names nothing.
  int32_t slot = 0;
};

struct FlatNode {
  enum class Role : uint8_t {
    kOp,
    kArgument,  // Of a function. Its one input, if it has one, is what the caller passes.
    kCall,      // Its inputs are now the function's results, which it hands on slot by slot.
    kGate,      // Stands between what a call waits for and the function's body.
  };

  const pb::Node* def = nullptr;  // An empty node for an argument or a gate.
  Role role = Role::kOp;
  uint32_t caller = kNoFlatNode;
  const pb::Function* function = nullptr;  // Whose body it belongs to.
  int32_t argument = 0;                    // Its position, for Role::kArgument.
  int32_t used_slots = 0;  // One more than its highest output slot that is consumed.
  std::vector<FlatPort> inputs;
  std::vector<uint32_t> controls;

  std::string_view op() const;
};

// Borrows the graph that it was made from. A loop's body stands once, and of a conditional's
// branches only the largest. A call that is recursive, or one too many, stays an op.
struct FlatGraph {
  std::vector<FlatNode> nodes;  // Those of the graph or function itself come first, in order.

  // Inputs come before their consumers, but for the edges that close a cycle.
  std::vector<uint32_t> order;
  std::vector<uint32_t> position;  // In `order`, by node.

  // Whether `from` is a node, and comes before `to` in `order`.
  bool Precedes(uint32_t from, uint32_t to) const {
    return from != kNoFlatNode && position[from] < position[to];
  }

  // "call/inner_call/node", without the calls whose name only says that they are calls.
  std::string NameOf(uint32_t node) const;
};

// Flattens `function` of the graph's library if one is given, and else the graph itself.
FlatGraph Flatten(const pb::Graph& graph, const pb::Function* function = nullptr);

// Whether the op changes a variable.
bool WritesVariable(std::string_view op);

}  // namespace loupe
