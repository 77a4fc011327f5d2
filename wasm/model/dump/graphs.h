#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/string_pool.h"

namespace loupe {

// A record may name a graph or an op whose own record is missing or not yet read. It then gets
// an entry with `is_known` false, which is filled in if the record arrives.
struct Graph {
  bool is_known = false;
  std::string id;
  std::string name;
  uint32_t outer = kNone;
  std::vector<uint32_t> inner;
  std::vector<uint32_t> ops;  // The known ones, in order of creation.
  std::unordered_map<std::string, uint32_t> ops_by_name;
};

struct Op {
  bool is_known = false;
  uint32_t graph = kNone;
  std::string name;
  std::string type;
  std::string device;
  double wall_time = 0;
  uint32_t stack = kNone;
  std::vector<std::string> input_names;
  std::vector<int32_t> output_tensor_ids;
};

// The graphs of a dump and the ops that were added to them.
class Graphs {
 public:
  // `outer_id` is empty for a graph that lies in no other. A repeat of an id changes nothing.
  void AddGraph(Bytes graph_id, Bytes name, Bytes outer_id);

  // `op.graph` must come from InternGraph(). Returns false if the graph already had an op of that
  // name, which the new one then hides.
  bool AddOp(Op op);

  // These return an index into graphs() or ops(), and add an unknown entry if there is none yet.
  uint32_t InternGraph(Bytes id);
  uint32_t InternOp(uint32_t graph, Bytes name);

  // kNone if the graph has no op of that name.
  uint32_t FindOp(uint32_t graph, Bytes name) const;

  const std::vector<Graph>& graphs() const { return graphs_; }
  const std::vector<Op>& ops() const { return ops_; }
  const std::vector<uint32_t>& graphs_in_file_order() const { return graphs_in_file_order_; }
  const std::vector<uint32_t>& ops_in_file_order() const { return ops_in_file_order_; }

  // The graphs around this one, outermost first, ending with itself.
  std::vector<uint32_t> Nesting(uint32_t graph) const;

 private:
  StringPool graph_ids_;
  std::vector<Graph> graphs_;
  std::vector<Op> ops_;
  std::vector<uint32_t> graphs_in_file_order_;
  std::vector<uint32_t> ops_in_file_order_;
};

}  // namespace loupe
