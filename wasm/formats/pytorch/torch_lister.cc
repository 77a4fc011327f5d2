#include "formats/pytorch/torch_lister.h"

#include <algorithm>

#include "base/text.h"
#include "formats/pytorch/walk.h"
#include "formats/weight_files/kind.h"

namespace loupe::pytorch {
namespace {

constexpr Bytes kPickleName = "data.pkl";

// `start` is where the pickle begins in the file, or in its member.
Problem InPickle(const File& file, const Problem& problem, uint64_t start) {
  const bool is_limit = problem.code == "too_large";
  return {problem.code == "truncated" ? "short_file" : problem.code, file.path(), 0,
          "its pickle " + problem.message +
              (is_limit ? "."
                        : " at byte " + WithCommas(start + problem.offset) +
                              ", so no tensor can be listed. Copy or save it again.")};
}

Problem PickleTooLarge(const File& file) {
  return {"too_large", file.path(), 0, "its pickle has over 512 MiB, which is the limit."};
}

// The magic number, a version, facts about the machine, the object, and the keys of the storages.
Result<std::vector<Pickle>> ReadLegacyPickles(const File& file, Bytes bytes, uint64_t& end) {
  std::vector<Pickle> pickles;
  for (end = 0; pickles.size() < 5; end += pickles.back().size()) {
    Result<Pickle> pickle = Pickle::Read(bytes.substr(static_cast<size_t>(end)));
    if (!pickle) return InPickle(file, pickle.problem(), end);
    pickles.push_back(pickle.Take());
  }
  return pickles;
}

// Each storage is a count and its elements, so its place depends on the dtypes of all before it.
Storages PlaceLegacyStorages(const File& file, const Pickle& object, const Pickled& keys,
                             uint64_t at, TensorListing& listing) {
  std::map<Bytes, std::optional<uint64_t>> sizes;
  for (const Pickled* id : object.persistent_ids()) {
    if (const auto storage = ParseStorageId(*id)) sizes.try_emplace(storage->key, storage->bytes);
  }
  Storages storages;
  for (size_t i = 0; i < keys.size(); ++i) {
    const std::optional<uint64_t> bytes = sizes[keys[i].text];
    if (!bytes) {
      listing.problems.push_back(
          {"bad_entry", file.path(), at,
           "the storage at byte " + WithCommas(at) +
               " is of an unknown kind, so those after it cannot be found."});
      return storages;
    }
    storages[keys[i].text] = {&file, nullptr, at + sizeof(int64_t), bytes};
    at = std::min(at + sizeof(int64_t) + *bytes, file.size() + 1);
  }
  if (at > file.size()) {
    listing.Lack("the file is cut short",
                 {"short_file", file.path(), file.size(),
                  "it ends within its tensors, as when a job dies while it saves or a copy does "
                  "not finish. Those that are cut are listed without values."});
  } else if (at < file.size()) {
    listing.Lack("the pickle does not match the file",
                 {"stray_bytes", file.path(), at,
                  "no tensor owns the " + Counted(file.size() - at, "byte") +
                      " at its end, so the file was changed after it was saved, and its values "
                      "may be wrong. Copy it again, and not as text."});
  }
  return storages;
}

}  // namespace

Result<TensorListing> TorchLister::List() {
  ASSIGN_OR_RETURN(const SharedBytes head, ReadFileHead(file_));
  return IsLegacyPyTorch(head.bytes) ? ListLegacy() : ListZip();
}

Result<TensorListing> TorchLister::ListZip() {
  ASSIGN_OR_RETURN(const ZipMembers* members, directory_.Members());
  const auto found = std::ranges::find_if(*members, [](const auto& member) {
    const size_t slash = member.first.find('/');
    return slash != Bytes::npos && Bytes(member.first).substr(slash + 1) == kPickleName;
  });
  if (found == members->end()) return directory_.Lacks(std::string(kPickleName));
  const std::string folder = found->first.substr(0, found->first.size() - kPickleName.size());
  const ZipMember& member = *found->second;
  if (member.problem()) return *member.problem();
  if (member.size() > kMaxPickleBytes) return PickleTooLarge(file_);
  if (const auto order = members->find(folder + "byteorder"); order != members->end()) {
    const File& note = *order->second;
    const Result<SharedBytes> word = note.Read(0, std::min<uint64_t>(note.size(), 3));
    if (!word && IsPending(word.problem())) return Pending();
    if (word && word->bytes == "big") {
      return Problem{"unsupported_format", file_.path(), 0,
                     "it was saved on a big-endian machine. Load it and save it on another."};
    }
  }
  ASSIGN_OR_RETURN(const SharedBytes bytes, member.Read(0, member.size()));
  if (std::optional<Problem> damage = member.damage()) return *damage;
  const Result<Pickle> pickle = Pickle::Read(bytes.bytes);
  if (!pickle) return InPickle(file_, pickle.problem(), 0);

  Storages storages;
  const std::string prefix = folder + "data/";
  for (const auto& [name, data] : *members) {
    if (!name.starts_with(prefix)) continue;
    storages[Bytes(name).substr(prefix.size())] = {
        data.get(), data.get(), 0, data->is_cut() ? std::nullopt : std::optional(data->size())};
  }
  TensorListing listing;
  directory_.AddTo(listing);
  Rebuilder rebuilder(file_, storages, &member, listing);
  ListPickle(*pickle, file_, rebuilder, listing);
  return listing;
}

Result<TensorListing> TorchLister::ListLegacy() {
  for (;; legacy_bytes_ = std::min<uint64_t>(4 * legacy_bytes_, kMaxPickleBytes)) {
    ASSIGN_OR_RETURN(const SharedBytes start, file_.Read(0, std::min(legacy_bytes_, file_.size())));
    uint64_t end = 0;
    const Result<std::vector<Pickle>> pickles = ReadLegacyPickles(file_, start.bytes, end);
    if (!pickles) {
      if (pickles.problem().code != "short_file" || legacy_bytes_ >= file_.size()) {
        return pickles.problem();
      }
      if (legacy_bytes_ == kMaxPickleBytes) return PickleTooLarge(file_);
      continue;
    }
    const Pickle& object = (*pickles)[3];
    TensorListing listing;
    const Storages storages =
        PlaceLegacyStorages(file_, object, (*pickles)[4].root(), end, listing);
    Rebuilder rebuilder(file_, storages, nullptr, listing);
    ListPickle(object, file_, rebuilder, listing);
    return listing;
  }
}

}  // namespace loupe::pytorch
