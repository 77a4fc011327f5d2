#include "formats/archive/entry_list.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/mac_sidecar.h"
#include "base/text.h"
#include "formats/archive/limits.h"

namespace loupe {
namespace {

constexpr size_t kQuotedNameBytes = 200;

// What the Finder and Explorer add, which must not count as a second folder at the top.
bool IsClutter(Bytes name) {
  const Bytes file = name.substr(name.rfind('/') + 1);
  return IsMacSidecar(name) || file == ".DS_Store" || file == "Thumbs.db";
}

// Roots and drives are dropped, as unpackers do. Nothing if it could lead outside on any system.
std::optional<std::string> PathOf(Bytes name) {
  const std::string text = ToUtf8(name);
  if (text.find('\0') != std::string::npos) return std::nullopt;
  Bytes rest = text;
  if (rest.size() > 2 && rest.substr(1, 2) == ":/") rest.remove_prefix(2);
  std::string path;
  for (const Bytes part : Split(rest, "/")) {
    for (const Bytes piece : Split(part, "\\")) {
      if (piece == "..") return std::nullopt;
    }
    if (!part.empty() && part != ".") path.append(part) += '/';
  }
  if (!path.empty() && !name.ends_with('/')) path.pop_back();
  return path;
}

}  // namespace

void EntryList::CheckCount(uint64_t entries) {
  if (is_refused_ || (entries <= kMaxArchiveEntries && name_bytes_ <= kMaxAllNamesBytes)) return;
  is_refused_ = true;
  entries_.clear();
  Report("too_large", 0,
         "has more than " + WithCommas(kMaxArchiveEntries) +
             " entries or 128 MiB of names, which is the limit. Unpack it and open the folder.");
}

bool EntryList::Admit(Bytes name) {
  name_bytes_ += name.size();
  CheckCount(++count_);
  return !is_refused_ && !IsClutter(name);
}

void EntryList::Add(Bytes name, ArchiveEntry entry) {
  if (name.size() > kMaxEntryNameBytes) {
    return Refuse(name, "too_large", "has a name of more than 4,096 bytes. Skipped it.");
  }
  std::optional<std::string> path = PathOf(name);
  if (!path) return Refuse(name, "unsafe_path", "would lie outside the archive. Skipped it.");
  const uint64_t excess = ExcessOf(entry.stream.size.value_or(0), entry.packed_size);
  if (excess > kInflationAllowanceBytes - excess_bytes_) {
    return Refuse(name, "too_large", kInflatesTooFar);
  }
  if (!Admit(name)) return;
  excess_bytes_ += excess;
  names_its_root_ |= name.starts_with("./") && path->empty();
  if (!path->empty()) entries_[*std::move(path)] = std::move(entry);
}

void EntryList::AddHardLink(Bytes name, Bytes target) {
  const auto found = entries_.find(PathOf(target).value_or(""));
  if (found != entries_.end()) return Add(name, found->second);
  Refuse(name, "link", "is a link to a file that is not in the archive. Skipped it.");
}

void EntryList::AddSymbolicLink(Bytes name) {
  Refuse(name, "link",
         "is a symbolic link, which is not followed. `tar -h`, or `zip` without -y, stores what a "
         "link points to.");
}

void EntryList::Refuse(Bytes name, const char* code, const std::string& why) {
  if (Admit(name))
    Report(code, 0, "entry '" + ToUtf8(name.substr(0, kQuotedNameBytes)) + "' " + why);
}

void EntryList::Report(const char* code, uint64_t offset, std::string message) {
  diagnostics_.Report({.code = code, .offset = offset, .message = std::move(message)});
}

void EntryList::CutAt(uint64_t end) {
  for (auto& [path, entry] : entries_) {
    entry.packed_size = std::min(entry.packed_size, end - std::min(end, entry.offset));
    entry.stream.size = entry.packed_size;
  }
}

ArchiveListing EntryList::Finish() {
  std::string top;
  if (!entries_.empty() && !names_its_root_) {
    const std::string& first = entries_.begin()->first;
    top = first.substr(0, first.find('/') + 1);
    if (!entries_.rbegin()->first.starts_with(top)) top.clear();
  }
  ArchiveListing listing{.problems = diagnostics_.problems()};
  for (auto& [path, entry] : entries_) {
    entry.path = path.substr(top.size());
    if (!entry.path.empty()) listing.entries.push_back(std::move(entry));
  }
  return listing;
}

}  // namespace loupe
