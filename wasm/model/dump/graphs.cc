#include "model/dump/graphs.h"

#include <algorithm>

#include "base/limits.h"

namespace loupe {

void Graphs::AddGraph(Bytes graph_id, Bytes name, Bytes outer_id) {
  const uint32_t id = InternGraph(graph_id);
  if (graphs_[id].is_known) return;
  graphs_[id].is_known = true;
  graphs_[id].name = name;
  graphs_in_file_order_.push_back(id);
  if (outer_id.empty()) return;
  const uint32_t outer = InternGraph(outer_id);
  graphs_[id].outer = outer;
  graphs_[outer].inner.push_back(id);
}

bool Graphs::AddOp(Op op) {
  const uint32_t graph = op.graph;
  uint32_t id = InternOp(graph, op.name);
  const bool is_repeat = ops_[id].is_known;
  if (is_repeat) {
    graphs_[graph].ops_by_name.erase(op.name);
    id = InternOp(graph, op.name);
  }
  ops_[id] = std::move(op);
  graphs_[graph].ops.push_back(id);
  ops_in_file_order_.push_back(id);
  return !is_repeat;
}

uint32_t Graphs::InternGraph(Bytes id) {
  const uint32_t graph = graph_ids_.Intern(id);
  if (graph == graphs_.size()) graphs_.push_back({.id = std::string(id)});
  return graph;
}

uint32_t Graphs::InternOp(uint32_t graph, Bytes name) {
  const auto [entry, is_new] =
      graphs_[graph].ops_by_name.try_emplace(std::string(name), static_cast<uint32_t>(ops_.size()));
  if (is_new) ops_.push_back({.graph = graph, .name = entry->first});
  return entry->second;
}

uint32_t Graphs::FindOp(uint32_t graph, Bytes name) const {
  const auto& ops = graphs_[graph].ops_by_name;
  const auto found = ops.find(std::string(name));
  return found == ops.end() ? kNone : found->second;
}

std::vector<uint32_t> Graphs::Nesting(uint32_t graph) const {
  std::vector<uint32_t> nesting;
  for (; graph != kNone && nesting.size() < kMaxGraphNesting; graph = graphs_[graph].outer) {
    nesting.push_back(graph);
  }
  // A walk that has met a cycle is still going round it. Keep one round.
  const auto again = std::find(nesting.rbegin(), nesting.rend(), graph);
  if (again != nesting.rend()) {
    const auto period = static_cast<size_t>(again - nesting.rbegin()) + 1;
    size_t end = period;
    while (end < nesting.size() && nesting[end] != nesting[end - period]) ++end;
    nesting.resize(end);
  }
  std::reverse(nesting.begin(), nesting.end());
  return nesting;
}

}  // namespace loupe
