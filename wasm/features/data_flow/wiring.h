#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "features/frameworks/op_traits.h"
#include "model/dump/dump.h"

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

// The edges of a dump's graphs, resolved from the names of inputs. A dump records no edge between
// graphs, but names and positions give away some. Ops and graphs are numbered as in `dump`, to
// which it keeps no reference.
class Wiring {
 public:
  explicit Wiring(const Dump& dump);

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

  // The tensor of the graph around it that an argument stands for, or no op if that is unknown. In
  // a loop's body, only captured tensors have one.
  Port passed(uint32_t argument) const { return ops_[argument].passed; }

  // The If or While op of which the graph is a branch or the body, or kNone.
  uint32_t caller(uint32_t graph) const { return graphs_[graph].caller; }
  bool has_callees(uint32_t op) const { return ops_[op].has_callees; }
  bool is_loop_body(uint32_t graph) const { return graphs_[graph].is_loop_body; }

  // The outermost function of an input pipeline that the graph is or lies in, or kNone. Those run
  // on threads of their own, ahead of the step that takes their results.
  uint32_t pipeline(uint32_t graph) const { return graphs_[graph].pipeline; }

 private:
  void FindCallers(const Graphs& graphs, uint32_t outer);
  void PassCaptures(const Graphs& graphs, uint32_t graph, size_t first_input);
  void PassToFunctions(const Graphs& graphs, uint32_t outer);
  void PassBatch(const Graphs& graphs, uint32_t outer, std::span<const uint32_t> arguments);

  struct OpWires {
    OpFamily family = OpFamily::kOther;
    bool has_callees = false;
    uint32_t position = kNone;
    Port passed;
    std::vector<Port> inputs;
    std::vector<Consumer> consumers;
  };
  struct GraphWires {
    std::vector<uint32_t> arguments;
    std::vector<uint32_t> results;
    uint32_t caller = kNone;
    uint32_t pipeline = kNone;
    bool is_loop_body = false;
  };

  std::vector<OpWires> ops_;
  std::vector<GraphWires> graphs_;
};

// Whether the op holds what an outer function captures in order to pass it to an inner one. Such
// ops are named by a number.
bool IsHandedOn(const Op& op);

}  // namespace loupe
