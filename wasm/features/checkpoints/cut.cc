#include "features/checkpoints/cut.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/text.h"
#include "features/checkpoints/object_path.h"
#include "formats/tf_bundle/serializer.h"

namespace loupe {
namespace {

struct Drops {
  std::set<std::tuple<uint32_t, uint32_t, bool>> steps;
  std::set<uint32_t> nodes;
  std::vector<std::pair<std::string, uint32_t>> named;  // The node of each path.

  bool Cuts(ObjectRoute step, uint32_t target) const {
    return nodes.contains(target) || steps.contains({step.parent, step.position, step.is_slot});
  }
};

Problem Refusal(const Weights& weights, std::string code, std::string message) {
  return {std::move(code), weights.path, 0, std::move(message)};
}

Result<Drops> FindDrops(const Weights& weights, const Cut& cut, uint32_t root,
                        std::vector<std::string>& notes) {
  const Routes routes = FindRoutes(weights.nodes, root);
  const auto is_inside = [&](uint32_t node) {
    return node == root || (node != kNoNode && routes.of[node].parent != kNoNode);
  };
  Drops drops;
  for (const bool is_everywhere : {false, true}) {
    for (const std::string& path : is_everywhere ? cut.drop_everywhere : cut.drop) {
      Result<FoundObject> found = FindObject(weights, 0, path);
      if (!found || !is_inside(is_everywhere ? found->node : found->route.parent)) {
        if (const auto within = FindObject(weights, root, path)) found = within;
      }
      if (!found) return found.problem();
      const ObjectRoute step = found->route;
      if (found->node == root && (is_everywhere || !is_inside(step.parent))) {
        return Refusal(weights, "nothing_left", Quoted(path) + " is the root, so it must stay.");
      }
      if (!is_inside(found->node)) {
        notes.push_back(Quoted(path) + " lies outside the new root anyway.");
      }
      if (is_everywhere) drops.nodes.insert(found->node);
      drops.steps.emplace(step.parent, step.position, step.is_slot);
      drops.named.emplace_back(path, found->node);
    }
  }
  return drops;
}

std::vector<PlainObject> Describe(const ObjectNodes& nodes, const Drops& drops) {
  std::vector<PlainObject> objects(nodes.size());
  for (uint32_t id = 0; id < nodes.size(); ++id) {
    const ObjectNode& node = nodes[id];
    PlainObject& object = objects[id];
    for (uint32_t i = 0; i < node.children.size(); ++i) {
      const ObjectNode::Child& child = node.children[i];
      if (!drops.Cuts({id, i}, child.node)) object.children.push_back({child.name, child.node});
    }
    for (uint32_t i = 0; i < node.slots.size(); ++i) {
      const ObjectNode::Slot& slot = node.slots[i];
      if (drops.Cuts({id, i, true}, slot.node)) continue;
      object.slots.push_back({slot.variable, slot.name, slot.node});
    }
    for (const ObjectNode::Attribute& attribute : node.attributes) {
      object.attributes.push_back({attribute.name, attribute.full_name, attribute.key});
    }
    if (node.saver) object.saver = node.saver->name;
  }
  return objects;
}

struct SaverFate {
  bool has_savers = false;
  bool is_any_kept = false;
  std::optional<Problem> unsafe;
};

// A saver's keys are known only to its code, so its objects must all stay where they are or all go.
SaverFate FateOfSavers(const Weights& weights, const Numbering& numbering) {
  SaverFate fate;
  const ObjectNode::Saver* dropped = nullptr;
  const auto refuse = [&](const ObjectNode::Saver& saver, const std::string& consequence) {
    return Refusal(weights, "registered_saver",
                   Quoted(saver.object_name) + " was saved by the registered saver " +
                       Quoted(saver.name) + ", under keys that only its code knows, so " +
                       consequence +
                       ". Keep all objects of registered savers at their paths, or drop them all.");
  };
  for (uint32_t node = 0; node < weights.nodes.size(); ++node) {
    const auto& saver = weights.nodes[node].saver;
    if (!saver) continue;
    const std::optional<uint32_t> id = numbering.IdOf(node);
    fate.has_savers = true;
    fate.is_any_kept |= id.has_value();
    if (!id) dropped = &*saver;
    if (id && !fate.unsafe && numbering.PathOf(*id) != saver->object_name) {
      fate.unsafe = refuse(*saver, "they cannot be renamed for " + Quoted(numbering.PathOf(*id)));
    }
  }
  if (dropped != nullptr && fate.is_any_kept && !fate.unsafe) {
    fate.unsafe = refuse(*dropped, "they cannot be told from those of the objects that stay");
  }
  return fate;
}

// Tensors that no attribute claims are a saver's, if there is one. Others go by their names.
void AddUnowned(const Weights& weights, const Numbering& numbering, const Drops& drops,
                Remainder& remainder) {
  const SaverFate savers = FateOfSavers(weights, numbering);
  remainder.unsafe = savers.unsafe;
  const auto is_kept = [&](Bytes key) {
    if (savers.has_savers) return savers.is_any_kept;
    const auto covers = [key](const auto& drop) { return IsInScope(key, Trimmed(drop.first)); };
    return numbering.ObjectOf(0) == 0 && !std::ranges::any_of(drops.named, covers);
  };
  std::vector<Bytes> lost;
  for (const WeightEntry& entry : weights.entries) {
    if (entry.owner.node != kNoNode || entry.role == TensorRole::kBookkeeping) continue;
    if (is_kept(entry.key)) {
      remainder.tensors.push_back({&entry, entry.key});
    } else {
      lost.emplace_back(entry.key);
    }
  }
  if (lost.empty()) return;
  remainder.notes.push_back("Leaves out " + Counted(lost.size(), "tensor") + " of " +
                            (savers.has_savers ? "registered savers" : "no object") +
                            (lost.size() > 1 ? ", such as " : ": ") + Quoted(lost[0]) + ".");
}

// The new key gives the path, unless the tree shows the tensor elsewhere within the new root.
void GivePaths(const CheckpointTree& tree, uint32_t root, std::vector<KeptTensor>& tensors) {
  const uint32_t top = tree.ItemOfNode(root);
  const std::string scope = top == 0 ? "" : ToUtf8(tree.ReadablePath(top)) + "/";
  for (KeptTensor& tensor : tensors) {
    const TensorLabel& label = tree.LabelOf(*tensor.entry);
    const bool is_slot = tensor.key.find(kSlotMark) != Bytes::npos;
    const bool has_own_path = (label.is_moved || is_slot) && label.path.starts_with(scope);
    tensor.path = has_own_path ? label.path.substr(scope.size()) : PlainKey(tensor.key);
  }
}

Result<Remainder> CutObjects(const CheckpointTree& tree, const Cut& cut) {
  const Weights& weights = tree.weights();
  Remainder remainder;
  ASSIGN_OR_RETURN(const FoundObject root, FindObject(weights, 0, cut.root));
  ASSIGN_OR_RETURN(const Drops drops, FindDrops(weights, cut, root.node, remainder.notes));
  const std::vector<PlainObject> objects = Describe(weights.nodes, drops);
  const Result<Numbering> numbering = Numbering::Of(objects, root.node);
  Result<SerializedGraph> graph = numbering ? SerializeGraph(*numbering) : numbering.problem();
  if (!graph) return Refusal(weights, graph.problem().code, graph.problem().message);

  for (const WeightEntry& entry : weights.entries) {
    const auto [node, attribute] = entry.owner;
    const std::optional<uint32_t> id = node == kNoNode ? std::nullopt : numbering->IdOf(node);
    if (!id) continue;
    const std::string rest =
        entry.key.substr(objects[node].attributes[attribute].former_key.size());
    remainder.tensors.push_back({&entry, graph->nodes[*id].keys[attribute] + rest});
  }
  AddUnowned(weights, *numbering, drops, remainder);
  GivePaths(tree, root.node, remainder.tensors);
  for (const auto& [path, node] : drops.named) {
    const uint32_t id = numbering->IdOf(node).value_or(0);
    if (id != 0) remainder.survivors.push_back({path, numbering->PathOf(id)});
  }
  remainder.objects = numbering->size();
  remainder.graph = std::move(graph->message.bytes);
  return remainder;
}

// For a checkpoint without an object graph, whose paths are name scopes.
Result<Remainder> CutNames(const CheckpointTree& tree, const Cut& cut) {
  const Weights& weights = tree.weights();
  const auto no_such_name = [&weights](Bytes path) {
    return Problem{"no_such_object", weights.path, 0,
                   "no tensor is named " + Quoted(path) + " or lies in that name scope."};
  };
  const auto lies_in = [&](const WeightEntry& entry, const std::string& pattern) {
    return IsInScope(ToUtf8(entry.key), pattern, weights.separator) ||
           IsInScope(ToUtf8(entry.name()), pattern, weights.separator) ||
           IsInScope(tree.LabelOf(entry).path, pattern, weights.separator);
  };
  const std::string root(Trimmed(cut.root));
  const std::string scope = root.empty() ? "" : root + weights.separator;
  const auto is_inside = [&](Bytes name) { return name == root || name.starts_with(scope); };
  // A root that is itself a tensor keeps its last part, since a key cannot be empty.
  const bool is_tensor = std::ranges::any_of(weights.entries, [&root](const WeightEntry& entry) {
    return entry.key == root || entry.name() == root;
  });
  const size_t stripped = is_tensor ? root.rfind(weights.separator) + 1 : scope.size();
  const auto from_root = [&](const std::string& name) {
    return is_inside(name) ? name.substr(stripped) : name;
  };
  Remainder remainder;
  for (const WeightEntry& entry : weights.entries) {
    // Optimizer state is shown under its parameter, but is no part of the model.
    if (entry.key == kObjectGraphKey || !(is_inside(entry.key) || is_inside(entry.name())))
      continue;
    const TensorLabel& label = tree.LabelOf(entry);
    const std::string key = from_root(entry.key);
    remainder.tensors.push_back(
        {&entry, key, label.is_moved ? from_root(label.path) : PlainKey(key)});
  }
  if (remainder.tensors.empty() && !root.empty()) return no_such_name(root);

  std::vector<std::string> patterns;
  for (const auto* paths : {&cut.drop, &cut.drop_everywhere}) {
    for (const std::string& path : *paths) {
      const std::string pattern(Trimmed(path));
      const auto keeps = [&](const std::string& wanted) {
        return std::ranges::any_of(remainder.tensors, [&](const KeptTensor& tensor) {
          return lies_in(*tensor.entry, wanted);
        });
      };
      const auto matches = [&](const WeightEntry& entry) { return lies_in(entry, pattern); };
      if (keeps(pattern)) {
        patterns.push_back(pattern);
      } else if (keeps(scope + pattern)) {
        patterns.push_back(scope + pattern);
      } else if (std::ranges::any_of(weights.entries, matches)) {
        remainder.notes.push_back(Quoted(path) + " lies outside the new root anyway.");
      } else {
        return no_such_name(path);
      }
    }
  }
  for (const std::string& pattern : patterns) {
    std::erase_if(remainder.tensors,
                  [&](const KeptTensor& tensor) { return lies_in(*tensor.entry, pattern); });
  }
  return remainder;
}

}  // namespace

Result<Remainder> ApplyCut(const CheckpointTree& tree, const Cut& cut) {
  const Weights& weights = tree.weights();
  Result<Remainder> remainder = weights.nodes.empty() ? CutNames(tree, cut) : CutObjects(tree, cut);
  if (!remainder) return remainder;
  const bool is_whole = cut.root.empty() && cut.drop.empty() && cut.drop_everywhere.empty();
  if (remainder->tensors.empty() && !is_whole && !remainder->unsafe) {
    return Problem{"nothing_left", weights.path, 0,
                   "no tensor would be left. Choose another root, or drop less."};
  }
  return remainder;
}

}  // namespace loupe
