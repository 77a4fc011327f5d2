#include "formats/numpy/npz_lister.h"

#include <algorithm>

#include "base/sort.h"
#include "base/text.h"
#include "formats/numpy/npy_header.h"
#include "formats/weight_files/limits.h"

namespace loupe {

std::optional<Problem> NpzLister::Begin() {
  ASSIGN_OR_RETURN(const SharedBytes head, ReadFileHead(file_));
  ASSIGN_OR_RETURN(const ZipMembers* members, directory_.Members());
  listing_ = {.may_be_data = true};
  directory_.AddTo(listing_);
  for (const auto& [name, member] : *members) {
    if (!name.ends_with(".npy") || name.size() > kMaxKeyBytes) {
      listing_.problems.push_back({"bad_entry", file_.path(), member->place(),
                                   "its member " + Quoted(name) + " is no array. Skipped it."});
      continue;
    }
    unread_.push_back(listing_.tensors.size());
    StoredTensor& array = listing_.tensors.emplace_back();
    array.key = name.substr(0, name.rfind('.'));
    array.member = member.get();
    if (name.find('/') != Bytes::npos) listing_.separator = '/';
  }
  if (unread_.empty()) return directory_.Lacks(".npy file");
  Sort(unread_, std::greater(), [this](size_t i) { return listing_.tensors[i].member->place(); });
  return std::nullopt;
}

Result<TensorListing> NpzLister::List() {
  // Each header that is waited for holds a block of the file in memory.
  constexpr size_t kMostHeadersAtOnce = 128;
  if (unread_.empty()) {
    if (std::optional<Problem> problem = Begin()) return *problem;
  }
  std::vector<size_t> pending;
  for (; !unread_.empty() && pending.size() < kMostHeadersAtOnce; unread_.pop_back()) {
    StoredTensor& array = listing_.tensors[unread_.back()];
    const std::optional<Problem> problem = ReadNpyHeader(*array.member, array);
    if (problem && IsPending(*problem)) {
      pending.push_back(unread_.back());
    } else if (problem) {
      array.problem = problem;
    }
  }
  unread_.insert(unread_.end(), pending.rbegin(), pending.rend());
  if (!unread_.empty()) return Pending();
  return std::move(listing_);
}

}  // namespace loupe
