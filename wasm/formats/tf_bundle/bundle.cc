#include "formats/tf_bundle/bundle.h"

#include <algorithm>
#include <set>

#include "base/diagnostics.h"
#include "base/download_mark.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/tf_bundle/table.h"
#include "io/stub_file.h"
#include "io/wire.h"
#include "proto/checkpoint.pb.h"

namespace loupe {
namespace {

constexpr uint64_t kMaxIndexBytes = 512 << 20;
constexpr int kMaxSlices = 1 << 16;
constexpr int kFormatVersion = 1;

// Turns the entries of the index, in their order, into those of a bundle.
class BundleBuilder {
 public:
  BundleBuilder(Bundle& bundle, const std::vector<const File*>& files) : bundle_(bundle) {
    prefix_ = Bytes(index_path()).substr(0, index_path().rfind('.'));
    for (const File* file : files) {
      const std::string plain = WithoutDownloadMark(file->path());
      const std::optional<ShardName> name = ParseShardPath(plain);
      if (!name) continue;
      files_[ShardPath(prefix_, name->shard, name->shard_count)] = file;
      bundle_.shard_count = name->shard_count;  // This stands only if the header is lost.
    }
  }

  void Add(Bytes key, Bytes value) {
    if (key.empty()) return SetHeader(value);
    if (key.front() == '\0') return void(slices_.emplace(key, value));  // These sort first.
    BundleEntry& entry = bundle_.stored.emplace_back(BundleEntry{{std::string(key)}});
    entry.problem = Describe(value, entry);
    for (const StoredPiece& piece : entry.pieces) {
      entry.bytes += std::min(piece.size, kMaxExactInteger);
      std::optional<Problem> problem = CheckFile(entry, piece);
      if (!entry.problem) entry.problem = std::move(problem);
      entry.fingerprint = entry.fingerprint.value_or(0) * 31 + piece.checksum;
    }
    if (key == kObjectGraphKey) entry.role = TensorRole::kBookkeeping;
    if (key.find(kSlotMark) != Bytes::npos) entry.role = TensorRole::kOptimizerState;
    entry.has_crc32c = !entry.problem && !entry.is_sliced && !bundle_.is_big_endian &&
                       entry.elements > 0 && InfoOf(entry.dtype).bytes > 0;
  }

  bool has_header() const { return has_header_; }
  const std::optional<Problem>& refusal() const { return refusal_; }

 private:
  const std::string& index_path() const { return bundle_.path; }

  void SetHeader(Bytes value) {
    pb::BundleHeader header;
    has_header_ = Parse(value, header) && header.num_shards() > 0;
    if (!has_header_) return;
    bundle_.shard_count = header.num_shards();
    bundle_.is_big_endian = header.endianness() == 1;
    if (header.version().min_consumer() <= kFormatVersion) return;
    refusal_ = {"unsupported_format", index_path(), 0,
                "this checkpoint needs a reader of format version " +
                    std::to_string(header.version().min_consumer()) + ". Only 1 is supported."};
  }

  Problem Bad(const BundleEntry& entry, const std::string& what) const {
    return {"bad_entry", index_path(), 0,
            "tensor " + Quoted(entry.key) + " " + what + ". It is listed without values."};
  }

  std::optional<Problem> Describe(Bytes value, BundleEntry& entry) {
    if (!Parse(value, stored_)) return Bad(entry, "has an entry that cannot be decoded");
    entry.dtype = static_cast<DType>(stored_.dtype());
    const auto rank = static_cast<size_t>(stored_.shape().dim_size());
    if (rank > kMaxRank) return Bad(entry, "has rank " + WithCommas(rank));
    for (const auto& dimension : stored_.shape().dim()) entry.shape.push_back(dimension.size());
    const std::optional<uint64_t> elements = ElementsIn(entry.shape);
    if (!elements) return Bad(entry, "has the impossible shape " + FormatShape(entry.shape));
    entry.elements = *elements;
    entry.is_sliced = stored_.slices_size() > 0;
    return entry.is_sliced ? AddSlices(entry) : AddPiece(stored_, {}, entry);
  }

  std::optional<Problem> AddSlices(BundleEntry& entry) {
    if (stored_.slices_size() > kMaxSlices) return Bad(entry, "has over 65,536 slices");
    std::vector<Box> boxes;
    for (const auto& slice : stored_.slices()) {
      Box& box = boxes.emplace_back();
      for (const auto& extent : slice.extent()) {
        const bool is_whole = !extent.has_length();
        const int64_t whole = box.size() < entry.shape.size() ? entry.shape[box.size()] : 0;
        box.push_back(
            {is_whole ? 0 : extent.start(), is_whole ? whole : extent.length(), is_whole});
      }
    }
    if (!TilesShape(boxes, entry.shape)) {
      return Bad(entry, "has slices that do not make up its shape " + FormatShape(entry.shape));
    }
    pb::BundleEntry slice;
    for (Box& box : boxes) {
      const auto found = slices_.find(SliceKey(entry.key, box));
      if (found == slices_.end() || !Parse(found->second, slice) ||
          slice.dtype() != stored_.dtype()) {
        return Bad(entry, "lacks the entry of one of its slices");
      }
      if (auto problem = AddPiece(slice, std::move(box), entry)) return problem;
    }
    return std::nullopt;
  }

  std::optional<Problem> AddPiece(const pb::BundleEntry& stored, Box box, BundleEntry& entry) {
    const auto shard = static_cast<uint32_t>(stored.shard_id());
    if (stored.offset() < 0 || stored.size() < 0 || (has_header_ && shard >= bundle_.shard_count)) {
      return Bad(entry, "lies at an impossible place");
    }
    const auto size = static_cast<uint64_t>(stored.size());
    const uint64_t elements = entry.is_sliced ? CountElements(box) : entry.elements;
    const uint64_t width = InfoOf(entry.dtype).bytes;
    if (width > 0 ? size != elements * width : entry.has_values() && size < elements) {
      return Bad(entry, "has " + Counted(size, "byte") + " for " +
                            Counted(elements, NameOf(entry.dtype) + " element"));
    }
    const auto file = files_.find(ShardPath(prefix_, shard, bundle_.shard_count));
    entry.pieces.push_back({file == files_.end() ? nullptr : file->second, shard,
                            static_cast<uint64_t>(stored.offset()), size, stored.crc32c(), elements,
                            std::move(box)});
    return std::nullopt;
  }

  std::optional<Problem> CheckFile(const BundleEntry& entry, const StoredPiece& piece) const {
    if (piece.file == nullptr) {
      return Problem{"missing_file", ShardPath(prefix_, piece.shard, bundle_.shard_count), 0,
                     "this data file is missing, so its tensors are listed without values. Open "
                     "the whole folder."};
    }
    const uint64_t size = piece.file->size();
    if (piece.offset + piece.size <= size) return std::nullopt;
    return Problem{"short_file", piece.file->path(), size,
                   "this data file ends after " + Counted(size, "byte") + ", but tensor " +
                       Quoted(entry.key) + " reaches to byte " +
                       WithCommas(piece.offset + piece.size) +
                       ". It is listed without values; copy the file again."};
  }

  Bundle& bundle_;
  std::string prefix_;
  std::map<std::string, const File*> files_;
  std::map<std::string, std::string> slices_;
  pb::BundleEntry stored_;
  bool has_header_ = false;
  std::optional<Problem> refusal_;
};

// Gives a problem to the tensors whose data file is a stub file. A true one ends with its last
// tensor, so only other files are read. Returns false if a read is pending.
bool MarkStubFiles(std::deque<BundleEntry>& entries) {
  std::map<const File*, uint64_t> ends;
  for (const BundleEntry& entry : entries) {
    for (const StoredPiece& piece : entry.pieces) {
      ends[piece.file] = std::max(ends[piece.file], piece.offset + piece.size);
    }
  }
  bool is_pending = false;
  std::map<const File*, Problem> stubs;
  for (const auto& [file, end] : ends) {
    if (file == nullptr || file->size() == end || file->size() == 0) continue;
    const auto head = file->Read(0, std::min<uint64_t>(file->size(), kStubFileHeadBytes));
    is_pending |= !head && IsPending(head.problem());
    if (auto problem = head ? StubFileProblem(file->path(), head->bytes) : std::nullopt) {
      stubs[file] = *problem;
    }
  }
  for (BundleEntry& entry : entries) {
    for (const StoredPiece& piece : entry.pieces) {
      if (!stubs.contains(piece.file)) continue;
      entry.problem = stubs[piece.file];
      entry.has_crc32c = false;
    }
  }
  return !is_pending;
}

}  // namespace

Result<std::unique_ptr<Bundle>> OpenBundle(const File& index,
                                           const std::vector<const File*>& files) {
  if (index.size() > kMaxIndexBytes) {
    return Problem{"too_large", index.path(), 0, "the index is over 512 MiB, which is the limit."};
  }
  ASSIGN_OR_RETURN(const SharedBytes table, index.size() == 0
                                                ? SharedBytes{}
                                                : index.Read(0, static_cast<size_t>(index.size())));
  if (auto stub = StubFileProblem(index.path(), table.bytes)) return *stub;
  auto opened = std::make_unique<Bundle>();
  Bundle& bundle = *opened;
  bundle.path = index.path();
  bundle.has_checksums = true;
  BundleBuilder builder(bundle, files);
  const std::vector<Problem> damage = ReadTable(
      index.path(), table.bytes, [&builder](Bytes key, Bytes value) { builder.Add(key, value); });
  if (builder.refusal()) return *builder.refusal();
  if (!damage.empty() && bundle.stored.empty()) {
    return Problem{damage[0].code, index.path(), damage[0].offset,
                   "no tensor can be listed: " +
                       damage[0].message.substr(0, damage[0].message.find(". ")) + "."};
  }
  if (damage.empty() && !builder.has_header()) {
    return Problem{"bad_index", index.path(), 0, "this table is not the index of a checkpoint."};
  }
  if (!MarkStubFiles(bundle.stored)) return Pending();
  Diagnostics diagnostics;
  for (const Problem& problem : damage) diagnostics.Report(problem);
  for (const BundleEntry& entry : bundle.stored) {
    bundle.entries.emplace_back(entry);
    if (entry.problem) {
      diagnostics.Report(*entry.problem);
    } else if (InfoOf(entry.dtype).name.empty()) {
      diagnostics.Report({"unsupported_dtype", index.path(), 0,
                          "tensor " + Quoted(entry.key) + " has unsupported " +
                              NameOf(entry.dtype) + ". Its shape is shown without values."});
    }
  }
  if (!damage.empty()) bundle.why_incomplete = "the index is damaged";
  bundle.problems = diagnostics.problems();
  return opened;
}

TensorStorage Bundle::StorageOf(const WeightEntry& entry) const {
  const std::vector<StoredPiece>& pieces = AsStored(entry).pieces;
  TensorStorage storage;
  if (AsStored(entry).is_sliced) storage.slices = static_cast<uint32_t>(pieces.size());
  if (!pieces.empty()) storage.start = {pieces[0].shard, pieces[0].offset};
  std::set<const File*> seen = {nullptr};
  for (const StoredPiece& piece : pieces) {
    if (seen.insert(piece.file).second) storage.files.push_back(piece.file);
  }
  return storage;
}

std::string ShardPath(Bytes prefix, uint32_t shard, uint32_t shard_count) {
  const auto padded = [](uint32_t number) {
    const std::string digits = std::to_string(number);
    return std::string(5 - std::min<size_t>(digits.size(), 5), '0') + digits;
  };
  return std::string(prefix) + ".data-" + padded(shard) + "-of-" + padded(shard_count);
}

std::optional<ShardName> ParseShardPath(Bytes path) {
  const size_t dot = path.rfind(".data-");
  if (dot == Bytes::npos) return std::nullopt;
  const std::vector<Bytes> parts = Split(path.substr(dot), "-");
  if (parts.size() != 4) return std::nullopt;
  const auto number = [](Bytes digits) {
    uint32_t value = 0;
    for (const char digit : digits) value = value * 10 + static_cast<uint32_t>(digit - '0');
    return value;
  };
  const ShardName name{path.substr(0, dot), number(parts[1]), number(parts[3])};
  if (ShardPath(name.prefix, name.shard, name.shard_count) != path) return std::nullopt;
  return name;
}

}  // namespace loupe
