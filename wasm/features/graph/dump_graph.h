// The graphs of a dump, in the form that other graphs have.
#pragma once

#include <optional>
#include <vector>

#include "features/data_flow/data_flow.h"
#include "features/graph/main_graph.h"

namespace loupe {

// What the traces of one op held, over all its outputs and calls.
struct OpHealth {
  Faults faults = 0;
  bool is_known = false;
  uint32_t traces = 0;
  uint32_t bad_traces = 0;
  std::optional<uint32_t> trace;  // The first bad one, else the first.
  // Its faults in DumpGraph::first_bad_call, if it ran then.
  std::optional<Faults> in_first_bad_call;
};

struct DumpGraph {
  graph::TypedGraph typed;
  std::vector<OpHealth> healths;  // By node.

  // The number of the call with the dump's first NaN, if this graph ran in it. In later calls the
  // weights are spoilt as a rule, and everything is NaN.
  std::optional<uint32_t> first_bad_call;
};

// The graphs that have ops. The one to show by default is first: that of the first alert, or else
// the one that was traced most.
std::vector<GraphSource> ListDumpGraphs(const Dump& dump);

// The graphs that are nested directly in `graph`, and have ops.
std::vector<uint32_t> InnerGraphs(const Dump& dump, uint32_t graph);

// kNone if there is none of that id.
uint32_t FindDumpGraph(const Dump& dump, Bytes id);

// Shapes are read from the traces, so this may be pending. There is no other problem: a shape that
// cannot be read stays unknown.
Result<DumpGraph> ReadDumpGraph(const DataFlow& flow, uint32_t graph);

}  // namespace loupe
