// What the calls that PyTorch and NumPy put in a pickle would have made. They are known by name.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "formats/pytorch/pickle.h"
#include "formats/weight_files/tensor_listing.h"

namespace loupe::pytorch {

// What a persistent id says: ("storage", class, key, device, count).
struct StorageId {
  Bytes key;
  DType dtype = DType::kInvalid;  // uint8 if it is untyped, and kInvalid for an unknown class.
  Bytes class_name;
  std::optional<uint64_t> bytes;
};

// None if it stands for something else, or for a view of a storage as PyTorch 0.3 had them.
std::optional<StorageId> ParseStorageId(const Pickled& id);

// Where the bytes of a storage lie.
struct Storage {
  const File* source = nullptr;
  const ZipMember* member = nullptr;
  uint64_t offset = 0;
  std::optional<uint64_t> bytes;  // None if it is cut short.
};

using Storages = std::map<Bytes, Storage>;

// Whether the value is a call that makes a tensor, an array or one of NumPy's scalars.
bool IsTensor(const Pickled& value);

// For PickleGlobal::is_understood.
bool IsUnderstood(Bytes global);

// Borrows its arguments. NumPy's elements lie in the pickle, and are copied into the listing's
// sources. `pickle_member` is the one that the pickle was read from, if any.
class Rebuilder {
 public:
  Rebuilder(const File& file, const Storages& storages, const ZipMember* pickle_member,
            TensorListing& listing)
      : file_(file), storages_(storages), pickle_member_(pickle_member), listing_(listing) {}

  // Requires IsTensor(call).
  StoredTensor Rebuild(const Pickled& call, std::string key);

 private:
  bool RebuildView(Bytes callee, const Pickled& arguments, StoredTensor& tensor);
  bool RebuildArray(Bytes callee, const Pickled& call, StoredTensor& array);
  const File* BytesOf(const Pickled& data);

  const File& file_;
  const Storages& storages_;
  const ZipMember* pickle_member_;
  TensorListing& listing_;
  std::map<std::pair<const Pickled*, bool>, const File*> copies_;
};

}  // namespace loupe::pytorch
