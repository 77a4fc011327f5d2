#include "formats/tf_bundle/bundle_writer.h"

#include <map>

#include "formats/tf_bundle/table_writer.h"
#include "proto/checkpoint.pb.h"

namespace loupe {
namespace {

Problem BadKey(Bytes key, const char* fault) {
  return {.code = "bad_key", .message = "the key " + Quoted(key) + " " + fault + "."};
}

void SetShape(const Shape& shape, pb::BundleEntry& stored) {
  pb::Shape& dimensions = *stored.mutable_shape();
  for (const int64_t extent : shape) dimensions.add_dim()->set_size(extent);
}

std::string PieceValue(const BundleEntry& entry, const StoredPiece& piece) {
  Shape shape;
  for (const Extent& extent : piece.box) shape.push_back(extent.length);
  pb::BundleEntry stored;
  stored.set_dtype(static_cast<int32_t>(entry.dtype));
  SetShape(entry.is_sliced ? shape : entry.shape, stored);
  stored.set_offset(static_cast<int64_t>(piece.offset));
  stored.set_size(static_cast<int64_t>(piece.size));
  stored.set_crc32c(piece.checksum);
  return stored.SerializeAsString();
}

std::string SlicesValue(const BundleEntry& entry) {
  pb::BundleEntry stored;
  stored.set_dtype(static_cast<int32_t>(entry.dtype));
  SetShape(entry.shape, stored);
  for (const StoredPiece& piece : entry.pieces) {
    auto& slice = *stored.add_slices();
    for (const Extent& extent : piece.box) {
      auto& axis = *slice.add_extent();
      axis.set_start(extent.start);
      if (!extent.is_whole) axis.set_length(extent.length);
    }
  }
  return stored.SerializeAsString();
}

}  // namespace

Result<std::string> WriteIndex(const std::vector<BundleEntry>& entries) {
  pb::BundleHeader header;
  header.set_num_shards(1);
  header.mutable_version()->set_producer(1);
  std::map<std::string, std::string> values;
  values[""] = header.SerializeAsString();
  for (const BundleEntry& entry : entries) {
    if (entry.key.empty() || entry.key[0] == '\0') return BadKey(entry.key, "is reserved");
    const auto [value, is_new] = values.try_emplace(entry.key);
    if (!is_new) return BadKey(entry.key, "would be that of two tensors");
    value->second = entry.is_sliced ? SlicesValue(entry) : PieceValue(entry, entry.pieces.at(0));
    if (!entry.is_sliced) continue;
    for (const StoredPiece& piece : entry.pieces) {
      values[SliceKey(entry.key, piece.box)] = PieceValue(entry, piece);
    }
  }
  TableWriter table;
  for (const auto& [key, value] : values) table.Add(key, value);
  return std::move(table).Finish();
}

std::string StringHead(std::span<const uint64_t> lengths, Checksum& sum) {
  std::string head;
  std::string summed;
  for (const uint64_t length : lengths) {
    AppendVarint(head, length);
    if (length > UINT32_MAX) {
      AppendRaw(summed, length);
    } else {
      AppendRaw(summed, static_cast<uint32_t>(length));
    }
  }
  sum.Add(summed);
  AppendRaw(head, sum.masked());
  sum.Add(Bytes(head).substr(head.size() - sizeof(uint32_t)));
  return head;
}

}  // namespace loupe
