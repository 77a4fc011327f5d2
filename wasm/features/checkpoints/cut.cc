#include "features/checkpoints/cut.h"

#include <algorithm>

#include "base/text.h"
#include "features/checkpoints/object_path.h"

namespace loupe {

Result<Remainder> CutNames(const Weights& weights, const Cut& cut) {
  const auto no_such_name = [&weights](Bytes path) {
    return Problem{"no_such_object", weights.path, 0,
                   "no tensor is named " + Quoted(path) + " or lies in that name scope."};
  };
  const std::string root(Trimmed(cut.root));
  const std::string scope = root.empty() ? "" : root + weights.separator;
  // A root that is itself a tensor keeps its last part, since a key cannot be empty.
  const size_t stripped =
      weights.Find(root) == nullptr ? scope.size() : root.rfind(weights.separator) + 1;
  Remainder remainder;
  for (const WeightEntry& entry : weights.entries) {
    if (entry.role == TensorRole::kBookkeeping ||
        (entry.key != root && !entry.key.starts_with(scope))) {
      continue;
    }
    remainder.tensors.push_back({&entry, entry.key.substr(stripped)});
  }
  if (remainder.tensors.empty() && !root.empty()) return no_such_name(root);

  std::vector<std::string> patterns;
  for (const auto* paths : {&cut.drop, &cut.drop_everywhere}) {
    for (const std::string& path : *paths) {
      const std::string pattern(Trimmed(path));
      const auto keeps = [&](const std::string& wanted) {
        return std::ranges::any_of(remainder.tensors, [&](const KeptTensor& tensor) {
          return IsInScope(ToUtf8(tensor.entry->key), wanted, weights.separator);
        });
      };
      const auto matches = [&](const WeightEntry& entry) {
        return IsInScope(entry.key, pattern, weights.separator);
      };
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
    std::erase_if(remainder.tensors, [&](const KeptTensor& tensor) {
      return IsInScope(ToUtf8(tensor.entry->key), pattern, weights.separator);
    });
  }
  return remainder;
}

Result<Remainder> ApplyCut(const Weights& weights, const Cut& cut) {
  Result<Remainder> remainder =
      weights.nodes.empty() ? CutNames(weights, cut) : CutObjects(weights, cut);
  if (!remainder) return remainder;
  const bool is_whole = cut.root.empty() && cut.drop.empty() && cut.drop_everywhere.empty();
  if (remainder->tensors.empty() && !is_whole && !remainder->unsafe) {
    return Problem{"nothing_left", weights.path, 0,
                   "no tensor would be left. Choose another root, or drop less."};
  }
  return remainder;
}

}  // namespace loupe
