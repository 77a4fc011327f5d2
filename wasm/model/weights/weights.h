// One checkpoint: named tensors that stay in their files, whichever format those have.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/reflect.h"
#include "io/file.h"
#include "model/tensor/source.h"
#include "model/weights/object_graph.h"

namespace loupe {

// The most bytes that ReadElements() gives at once. More is refused, with the code "too_large".
constexpr uint64_t kMaxReadBytes = 1 << 30;

// A good size for TensorStream::Next(), and a multiple of every element's width.
constexpr size_t kStreamBlockBytes = 4 << 20;

// What a tensor is for, as far as the file tells. If it does not, the tensor is a parameter.
enum class TensorRole : uint8_t { kParameter, kOptimizerState, kBookkeeping };
LOUPE_ENUM(TensorRole, "parameter, optimizer_state, bookkeeping")

// One tensor. A format derives from this to note where the bytes lie.
struct WeightEntry {
  std::string key;
  DType dtype = DType::kInvalid;
  Shape shape;
  uint64_t elements = 0;
  uint64_t bytes = 0;  // As stored.
  TensorRole role = TensorRole::kParameter;
  EntryOwner owner;           // The object that it is a value of, if the checkpoint has objects.
  std::string foreign_dtype;  // The format's own name for a dtype that DType lacks.

  // A name for people, if the key is none: "dense_1/kernel" for Keras's "layers/dense_1/vars/0".
  // Its parts are joined by the checkpoint's separator. No two entries have the same name().
  std::string readable_name;

  // Of optimizer state, where the file leaves no doubt: the key of the parameter that it belongs
  // to, which is one of the checkpoint's entries, and what it is called there, such as "exp_avg".
  std::string parameter_key;
  std::string slot_name;

  // Of tied weights: the key under which the very same elements were met first.
  std::string tied_to;

  // Set if it has no values, but is known to hold no floats either, as text does.
  bool cannot_hold_nan = false;

  // Set if Weights::has_checksums holds, but none covers this tensor.
  bool lacks_checksum = false;

  // From checksums in the index, if it has any. Tensors of one dtype and shape whose fingerprints
  // are equal can be taken to have equal values.
  std::optional<uint32_t> fingerprint;

  // Whether the CRC-32C of its elements, read in order, is enough for Weights::CheckCrc32c().
  bool has_crc32c = false;

  // Why its bytes cannot be read, as far as the index and the files' sizes tell.
  std::optional<Problem> problem;

  // False for opaque and unknown dtypes, whose bytes can at most be checked and copied.
  bool has_values() const { return dtype == DType::kString || InfoOf(dtype).bytes > 0; }

  // An unknown dtype may be a kind of float, and so may hide a NaN.
  bool has_unknown_dtype() const { return !foreign_dtype.empty() || InfoOf(dtype).name.empty(); }

  const std::string& name() const { return readable_name.empty() ? key : readable_name; }

  std::string dtype_name() const { return foreign_dtype.empty() ? NameOf(dtype) : foreign_dtype; }
};

// The product of the extents. Nullopt if one is negative, or if it would pass kMaxExactInteger.
std::optional<uint64_t> ElementsIn(const Shape& shape);

// Where a tensor's bytes lie.
struct TensorStorage {
  std::vector<const File*> files;  // Those that hold some of it and are at hand, each once.
  uint32_t slices = 0;             // 0 unless it is stored in several parts.

  // The shard and the offset at which it begins. Tensors are read fastest in this order.
  std::pair<uint32_t, uint64_t> start;
};

// One pass over all that is stored of a tensor, which verifies its checksums if it has any.
class TensorStream {
 public:
  virtual ~TensorStream() = default;

  virtual bool is_done() const = 0;

  // Up to `most` further bytes. For a dtype of fixed width they are whole little-endian elements,
  // in no particular order. A read that is pending changes nothing, so call again. There are none
  // while it verifies `most` bytes that lie outside the tensor, under the same checksum.
  virtual Result<SharedBytes> Next(size_t most) = 0;

  // Whether damage() is final before the end, since the checksum was verified for another tensor.
  virtual bool has_verdict() const { return false; }

  // Set, with the code "bad_checksum", once it is known that the bytes are not those saved.
  virtual std::optional<Problem> damage() const { return std::nullopt; }
};

// What the folder's list of checkpoints, such as TensorFlow's `checkpoint` file, says of this one.
struct SeriesPlace {
  bool is_latest = false;
  std::optional<uint32_t> position;  // Among those that it lists, oldest first.
  std::optional<double> saved_at;    // Seconds since 1970.
  LOUPE_FIELDS(SeriesPlace, is_latest, position, saved_at)
};

// A number, text, bool or None that was saved beside the tensors, such as the epoch.
struct PlainValue {
  std::string key;               // Made as a tensor's is: "optimizer.param_groups.0.lr".
  std::string text;              // Valid UTF-8, and cut short if it is long.
  std::optional<double> number;  // Of an integer or a float. It may be infinite or NaN.
  LOUPE_FIELDS(PlainValue, key, text, number)
};

// A class or function that a pickle names. None is ever run.
struct PickleGlobal {
  std::string name;  // Such as "torch.nn.modules.linear.Linear".

  // Whether it only describes a tensor or a container, so that the reader knows what it stands for.
  bool is_understood = false;
  LOUPE_FIELDS(PickleGlobal, name, is_understood)
};

// A format derives from this, and fills in the fields from its index alone. Borrows the files.
// Every `entry` below is one of `entries`, and every read may be pending.
class Weights {
 public:
  Weights() = default;
  Weights(const Weights&) = delete;
  Weights& operator=(const Weights&) = delete;
  virtual ~Weights() = default;

  // Null if there is none.
  const WeightEntry* Find(Bytes key) const;

  bool HasChecksum(const WeightEntry& entry) const {
    return has_checksums && !entry.lacks_checksum;
  }

  // The elements [first, first + count) in row-major order, as a tensor of shape [count]. The range
  // is cut to the tensor. Checksums are NOT verified, since they cover whole tensors: see
  // TensorCheck. Fails for an entry that has a problem or no values.
  Result<Tensor> ReadElements(const WeightEntry& entry, uint64_t first, uint64_t count) const;

  // The same elements for the tensor viewer. The result borrows this object.
  Result<std::shared_ptr<const TensorSource>> Open(const WeightEntry& entry) const;

  // Requires an entry without a problem. The result borrows this object. The default reads the
  // elements in order, and verifies nothing.
  virtual std::unique_ptr<TensorStream> Stream(const WeightEntry& entry) const;

  virtual TensorStorage StorageOf(const WeightEntry& entry) const = 0;

  // For a caller that has read all the elements itself: returns the damage that Stream() would have
  // found, given their CRC-32C. Requires `entry.has_crc32c`.
  virtual std::optional<Problem> CheckCrc32c(const WeightEntry& /*entry*/, uint32_t /*crc*/) const {
    return std::nullopt;
  }

  // The length in bytes of the longest element of a string tensor.
  virtual Result<uint64_t> LongestString(const WeightEntry& /*entry*/) const { return 0; }

  std::string path;      // Of the file that lists the tensors, for messages.
  char separator = '/';  // Between the parts of a key.
  uint32_t shard_count = 0;
  bool has_checksums = false;
  std::map<std::string, std::string> metadata;  // Notes that the writer stored beside the tensors.
  std::vector<PlainValue> plain_values;         // The shallowest first, and else as stored.
  uint64_t omitted_plain_values = 0;            // How many more there are, beyond the limit.
  std::vector<PickleGlobal> globals;            // By name.

  // Set if the arrays seem to be samples, results or a random generator's state, and no model.
  bool looks_like_data = false;

  SeriesPlace place;
  std::vector<Problem> problems;  // Damage to the index, and missing or short files.

  // Set if it may have tensors that `entries` lacks. A clause, such as "the index is damaged".
  std::optional<std::string> why_incomplete;

  // In byte order of key. The format owns them.
  std::vector<std::reference_wrapper<const WeightEntry>> entries;

  // The objects that were saved. Both are empty if the checkpoint has none or they cannot be read.
  ObjectNodes nodes;
  Routes routes;

 protected:
  // As ReadElements(), for an entry with values and a range that lies within it and the limit.
  virtual Result<Tensor> ReadRange(const WeightEntry& entry, uint64_t first,
                                   uint64_t count) const = 0;

  Problem TooLarge(const WeightEntry& entry) const;

 private:
  std::optional<Problem> WhyNoValues(const WeightEntry& entry) const;
};

// Verifies one tensor, a block at a time. It reads nothing if the format has no checksums. Borrows
// its arguments, and may be kept from one query to the next.
class TensorCheck {
 public:
  TensorCheck(const Weights& weights, const WeightEntry& entry);

  // Verifies about `budget` bytes more. Returns true once the whole tensor has passed, and false if
  // more is left. A problem is the entry's own, damage, or a read that failed or is pending.
  Result<bool> Advance(uint64_t budget = UINT64_MAX);

  uint64_t checked_bytes() const { return checked_bytes_; }

 private:
  const WeightEntry* entry_;
  std::unique_ptr<TensorStream> stream_;
  uint64_t checked_bytes_ = 0;
};

}  // namespace loupe
