#include "features/checkpoints/object_path.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"

namespace loupe {
namespace {

constexpr size_t kNamesInMessage = 12;

struct Step {
  FoundObject at;
  size_t used = 0;  // Of the path, with the slash that follows.
};

bool BeginsWithPart(Bytes path, Bytes part) {
  return path.starts_with(part) && (path.size() == part.size() || path[part.size()] == '/');
}

Problem NoSuchObject(const Weights& weights, Bytes path, const Step& furthest) {
  const auto& children = weights.nodes[furthest.at.node].children;
  std::string message = "there is no object " + Quoted(path) + ". ";
  message += furthest.used == 0 ? "The root" : Quoted(path.substr(0, furthest.used - 1));
  message += children.empty() ? " has no children" : " has ";
  for (size_t i = 0; i < std::min(children.size(), kNamesInMessage); ++i) {
    message.append(i > 0 ? ", " : "").append(Quoted(children[i].name));
  }
  if (children.size() > kNamesInMessage) {
    message += " and " + WithCommas(children.size() - kNamesInMessage) + " more";
  }
  return {"no_such_object", weights.path, 0, message + "."};
}

Result<FoundObject> FindSlot(const Weights& weights, Bytes path) {
  // Each step takes a slash, so the paths of a deep chain need not all be spelled out.
  std::vector<uint32_t> depths(weights.nodes.size());
  for (const uint32_t node : weights.routes.order) {
    const ObjectRoute route = weights.routes.of[node];
    if (route.parent != kNoNode) depths[node] = depths[route.parent] + 1;
    if (!route.is_slot) continue;
    const uint32_t variable = weights.nodes[route.parent].slots[route.position].variable;
    if (depths[node] + depths[variable] > path.size()) continue;
    const std::string stored = ToUtf8(PathOf(weights.nodes, weights.routes, node));
    if (stored == path || UnescapeName(stored) == path) return FoundObject{node, route};
  }
  return Problem{"no_such_object", weights.path, 0, "there is no slot " + Quoted(path) + "."};
}

Branches ScopeBranches(const Weights& weights, const std::string& prefix, size_t most) {
  std::map<std::string, bool> parts;
  for (const WeightEntry& entry : weights.entries) {
    const std::string key = ToUtf8(entry.name());
    if (!key.starts_with(prefix)) continue;
    const size_t end = key.find(weights.separator, prefix.size());
    parts[key.substr(0, end).substr(prefix.size())] |= end != std::string::npos;
  }
  Branches branches{.count = static_cast<uint32_t>(parts.size())};
  for (const auto& [name, has_branches] : parts) {
    if (branches.first.size() < most) branches.first.push_back({name, prefix + name, has_branches});
  }
  return branches;
}

}  // namespace

Bytes Trimmed(Bytes path) {
  while (path.starts_with('/')) path.remove_prefix(1);
  while (path.ends_with('/')) path.remove_suffix(1);
  return path;
}

Result<FoundObject> FindObject(const Weights& weights, uint32_t start, Bytes path) {
  path = path.substr(0, path.find(kAttributesMark));
  if (path.find(kSlotMark) != Bytes::npos) return FindSlot(weights, path);
  path = Trimmed(path);
  // A plain name may hold slashes, so a step that fits may yet be the wrong one.
  Step furthest{{start}};
  std::vector<Step> waiting{furthest};
  std::set<std::pair<uint32_t, size_t>> tried;
  while (!waiting.empty()) {
    const Step step = waiting.back();
    waiting.pop_back();
    if (step.used >= path.size()) return step.at;
    if (!tried.emplace(step.at.node, step.used).second) continue;
    if (step.used > furthest.used) furthest = step;
    const auto& children = weights.nodes[step.at.node].children;
    for (const bool is_escaped : {false, true}) {  // What is pushed last is tried first.
      for (auto i = static_cast<uint32_t>(children.size()); i-- > 0;) {
        const std::string& name = children[i].name;
        const std::string part = ToUtf8(is_escaped ? EscapeName(name) : name);
        if (!BeginsWithPart(path.substr(step.used), part)) continue;
        waiting.push_back({{children[i].node, {step.at.node, i}}, step.used + part.size() + 1});
      }
    }
  }
  return NoSuchObject(weights, path, furthest);
}

bool IsInScope(Bytes name, Bytes pattern, char separator) {
  const std::string text = std::string(name) + separator;
  const std::string wanted = std::string(pattern) + separator;
  size_t at = 0;
  bool is_first = true;
  for (const Bytes literal : Split(wanted, "*")) {
    const size_t found = text.find(literal, at);
    if (found == std::string::npos || (is_first && found != 0)) return false;
    at = found + literal.size();
    is_first = false;
  }
  return true;
}

Result<Branches> BranchesOf(const Weights& weights, Bytes path, size_t most) {
  path = Trimmed(path);
  const std::string prefix = path.empty() ? "" : std::string(path) + weights.separator;
  if (weights.nodes.empty()) return ScopeBranches(weights, prefix, most);
  ASSIGN_OR_RETURN(const FoundObject found, FindObject(weights, 0, path));
  Branches branches;
  for (const ObjectNode::Child& child : weights.nodes[found.node].children) {
    const ObjectNode& node = weights.nodes[child.node];
    if (!node.has_values.value_or(true) || ++branches.count > most) continue;
    branches.first.push_back({child.name, prefix + EscapeName(child.name), !node.children.empty()});
  }
  return branches;
}

}  // namespace loupe
