// What the formats share in finding their files among the paths of a folder.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "formats/discovery.h"

namespace loupe {

using Paths = std::set<std::string>;

// The first bytes of files, for recognising formats. WebAssembly cannot wait for a read, so
// Format::find goes on without a head that has not been fetched. Heads notes the request, and
// discovery runs again with it.
class Heads {
 public:
  // Borrows `at_hand`.
  explicit Heads(const std::vector<FileHead>& at_hand) {
    for (const FileHead& head : at_hand) at_hand_[head.path] = &head;
  }

  // Returns at least the first `size` bytes, unless the file is shorter or unreadable, as a view
  // into the constructor's argument. Returns nullopt if they have yet to be fetched.
  std::optional<Bytes> Of(const std::string& path, uint32_t size = kHeadBytes) {
    if (const auto known = at_hand_.find(path); known != at_hand_.end()) {
      const FileHead& head = *known->second;
      if (head.size >= size || head.bytes.bytes.size() < head.size) return head.bytes.bytes;
    }
    wanted_[path] = std::max(wanted_[path], size);
    return std::nullopt;
  }

  std::vector<WantedHead> wanted() const {
    std::vector<WantedHead> all;
    all.reserve(wanted_.size());
    for (const auto& [path, size] : wanted_) all.push_back({path, size});
    return all;
  }

 private:
  std::map<Bytes, const FileHead*> at_hand_;
  std::map<std::string, uint32_t> wanted_;
};

inline std::string_view FileNameOf(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

inline std::string FolderOf(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "." : std::string(path.substr(0, slash));
}

// Adds problems to `found`, which it borrows. Files of one folder that get the same message share
// one problem, with a count.
class FolderNotices {
 public:
  explicit FolderNotices(Discovery& found) : problems_(found.problems) {}

  void Add(Problem problem) {
    const auto [first, is_new] =
        positions_.try_emplace({FolderOf(problem.path), problem.message}, problems_.size());
    is_new ? problems_.push_back(std::move(problem)) : void(++problems_[first->second].count);
  }

 private:
  std::vector<Problem>& problems_;
  std::map<std::pair<std::string, std::string>, size_t> positions_;
};

// Whether `path` is a .gz file whose uncompressed form is there too. `gzip --keep` leaves both, and
// reading both would give every record twice.
inline bool HasPlainTwin(const std::string& path, const Paths& paths) {
  return path.ends_with(".gz") && paths.contains(path.substr(0, path.rfind('.')));
}

}  // namespace loupe
