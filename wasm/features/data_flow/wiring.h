#pragma once

#include <cstdint>
#include <vector>

#include "features/data_flow/op_traits.h"
#include "model/dump/graphs.h"

namespace loupe {

// One output of a graph op. `op` is kNone for an input name that matches no recorded op, which
// as a rule is the result of a call of another function.
struct Port {
  uint32_t op = kNone;
  int32_t slot = 0;

  auto operator<=>(const Port&) const = default;
};

struct Consumer {
  int32_t slot;  // The producer's.
  uint32_t op;
  uint32_t input;
};

// The edges of a dump's graphs, resolved from names. No edge crosses graphs.
class Wiring {
 public:
  explicit Wiring(const Graphs& graphs);

  OpFamily family(uint32_t op) const { return ops_[op].family; }
  const std::vector<Port>& inputs(uint32_t op) const { return ops_[op].inputs; }

  // In order of the consumers' creation, then of their inputs.
  const std::vector<Consumer>& consumers(uint32_t op) const { return ops_[op].consumers; }

  // A function takes its arguments, and then what it captures, through these ops in order.
  const std::vector<uint32_t>& arguments(uint32_t graph) const { return graphs_[graph].arguments; }

  // It returns through Identity ops that nothing consumes.
  const std::vector<uint32_t>& results(uint32_t graph) const { return graphs_[graph].results; }

  // The op's place among the arguments or the results of its graph, or kNone.
  uint32_t position(uint32_t op) const { return ops_[op].position; }

 private:
  struct OpWires {
    OpFamily family = OpFamily::kOther;
    uint32_t position = kNone;
    std::vector<Port> inputs;
    std::vector<Consumer> consumers;
  };
  struct GraphWires {
    std::vector<uint32_t> arguments;
    std::vector<uint32_t> results;
  };

  std::vector<OpWires> ops_;
  std::vector<GraphWires> graphs_;
};

}  // namespace loupe
