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

// An op that takes an output of another.
struct Consumer {
  int32_t slot;  // Which output of the producer it takes.
  uint32_t op;
  uint32_t input;  // Which of its own inputs that is.
};

// The edges of a dump's graphs, resolved from the names of inputs. No edge crosses graphs. Ops and
// graphs are numbered as in `graphs`, to which it keeps no reference.
class Wiring {
 public:
  explicit Wiring(const Graphs& graphs);

  OpFamily family(uint32_t op) const { return ops_[op].family; }
  const std::vector<Port>& inputs(uint32_t op) const { return ops_[op].inputs; }

  // In order of the consumers' creation, then of their inputs.
  const std::vector<Consumer>& consumers(uint32_t op) const { return ops_[op].consumers; }

  // The ops through which a function takes its arguments, and then what it captures, in order.
  const std::vector<uint32_t>& arguments(uint32_t graph) const { return graphs_[graph].arguments; }

  // The ops through which a function returns: Identity ops that nothing consumes.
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
