#include "checkpoint/cut.h"

#include <algorithm>

#include "base/text.h"
#include "checkpoint/object_path.h"

namespace loupe {

Result<Remainder> CutNames(const Bundle& bundle, const Cut& cut) {
  const auto no_such_name = [&bundle](Bytes path) {
    return Problem{"no_such_object", bundle.index->path(), 0,
                   "no tensor is named " + Quoted(path) + " or lies in that name scope."};
  };
  const std::string root(Trimmed(cut.root));
  const std::string scope = root.empty() ? "" : root + "/";
  // A root that is itself a tensor keeps its last part, since a key cannot be empty.
  const size_t stripped = bundle.Find(root) == nullptr ? scope.size() : root.rfind('/') + 1;
  Remainder remainder;
  for (const BundleEntry& entry : bundle.entries) {
    if (entry.key == kObjectGraphKey || (entry.key != root && !entry.key.starts_with(scope))) {
      continue;
    }
    remainder.tensors.push_back({&entry, entry.key.substr(stripped)});
  }
  if (remainder.tensors.empty() && !root.empty()) return no_such_name(root);

  std::vector<std::string> patterns;
  for (const auto* paths : {&cut.drop, &cut.drop_everywhere}) {
    for (const std::string& path : *paths) {
      const std::string pattern(Trimmed(path));
      const auto keeps = [&remainder](const std::string& wanted) {
        return std::ranges::any_of(remainder.tensors, [&wanted](const KeptTensor& tensor) {
          return IsInScope(ToUtf8(tensor.entry->key), wanted);
        });
      };
      const auto matches = [&](const BundleEntry& entry) { return IsInScope(entry.key, pattern); };
      if (keeps(pattern)) {
        patterns.push_back(pattern);
      } else if (keeps(scope + pattern)) {
        patterns.push_back(scope + pattern);
      } else if (std::ranges::any_of(bundle.entries, matches)) {
        remainder.notes.push_back(Quoted(path) + " lies outside the new root anyway.");
      } else {
        return no_such_name(path);
      }
    }
  }
  for (const std::string& pattern : patterns) {
    std::erase_if(remainder.tensors, [&pattern](const KeptTensor& tensor) {
      return IsInScope(ToUtf8(tensor.entry->key), pattern);
    });
  }
  return remainder;
}

Result<Remainder> ApplyCut(const Checkpoint& checkpoint, const Cut& cut) {
  const Bundle& bundle = checkpoint.bundle;
  Result<Remainder> remainder =
      checkpoint.nodes.empty() ? CutNames(bundle, cut) : CutObjects(checkpoint, cut);
  if (!remainder) return remainder;
  const bool is_whole = cut.root.empty() && cut.drop.empty() && cut.drop_everywhere.empty();
  if (remainder->tensors.empty() && !is_whole && !remainder->unsafe) {
    return Problem{"nothing_left", bundle.index->path(), 0,
                   "no tensor would be left. Choose another root, or drop less."};
  }
  return remainder;
}

}  // namespace loupe
