// The steps of writing a checkpoint from a description. They need no unit, and keep nothing.
#include <algorithm>
#include <bit>

#include "base/limits.h"
#include "base/text.h"
#include "formats/tf_bundle/bundle_writer.h"
#include "formats/tf_bundle/serializer.h"
#include "model/weights/object_graph.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr int kDTypeNumbers = 64;

Problem BadDescription(std::string message) {
  return {.code = "bad_description", .message = std::move(message)};
}

struct PlainObjects {
  std::vector<PlainObject> objects;  // The first is the root.
  LOUPE_FIELDS(PlainObjects, objects)
};

Result<SerializedGraph> Serialize(const Scope& /*scope*/, const PlainObjects& request) {
  std::vector<PlainObject> objects = request.objects;
  for (PlainObject& object : objects) {
    if (object.saver && !object.attributes.empty()) {
      return BadDescription("an object of the saver " + Quoted(*object.saver) +
                            " has values of its own. Its saver must write them.");
    }
    // TensorFlow escapes the name that it stores, and escapes that again for the key.
    for (PlainAttribute& attribute : object.attributes) attribute.name = EscapeName(attribute.name);
  }
  ASSIGN_OR_RETURN(const Numbering numbering, Numbering::Of(objects, 0));
  return SerializeGraph(numbering);
}

struct SummedBytes {
  uint32_t crc = 0;  // The state of a Checksum, which the caller only carries.
  Uint8Array bytes;
  LOUPE_FIELDS(SummedBytes, crc, bytes)
};

Result<uint32_t> ExtendChecksum(const Scope& /*scope*/, const SummedBytes& request) {
  auto sum = std::bit_cast<Checksum>(request.crc);
  sum.Add(request.bytes.bytes);
  return std::bit_cast<uint32_t>(sum);
}

struct StringLengths {
  Float64Array lengths;
  LOUPE_FIELDS(StringLengths, lengths)
};

Result<SummedBytes> HeadOfStrings(const Scope& /*scope*/, const StringLengths& request) {
  std::vector<uint64_t> lengths;
  for (const double length : request.lengths) {
    if (!(length >= 0 && length <= 0x1p53)) return BadRequest("A string's length is out of range.");
    lengths.push_back(static_cast<uint64_t>(length));
  }
  Checksum sum;
  std::string head = StringHead(lengths, sum);
  return SummedBytes{std::bit_cast<uint32_t>(sum), {std::move(head)}};
}

struct DescribedTensor {
  std::string key;
  std::string dtype;
  std::vector<double> shape;
  uint64_t size = 0;
  uint32_t crc = 0;
  uint64_t strings = 0;
  LOUPE_FIELDS(DescribedTensor, key, dtype, shape, size, crc, strings)
};

struct DescribedTensors {
  std::vector<DescribedTensor> tensors;  // In the order of the data file.
  bool has_data = false;                 // Else sizes are not yet known, and are not checked.
  LOUPE_FIELDS(DescribedTensors, tensors, has_data)
};

Result<BundleEntry> EntryFor(const DescribedTensor& tensor, bool has_data) {
  const std::string subject = "tensor " + Quoted(tensor.key);
  BundleEntry entry{{.key = tensor.key, .elements = 1}};
  for (int number = 0; number < kDTypeNumbers; ++number) {
    if (InfoOf(DType{number}).name == tensor.dtype) entry.dtype = DType{number};
  }
  if (!entry.has_values()) {
    return BadDescription(subject + " has the dtype " + Quoted(tensor.dtype) +
                          ", which cannot be written. Use one such as float32, int64 or string.");
  }
  const size_t width = InfoOf(entry.dtype).bytes;
  double nonzero = 1;
  for (const double extent : tensor.shape) {
    nonzero *= std::max(extent, 1.0);
    const bool fits = extent >= 0 && nonzero <= 0x1p53 && entry.shape.size() < kMaxRank;
    if (!fits || extent != static_cast<double>(static_cast<int64_t>(extent))) {
      return BadDescription(subject + " has a shape that no tensor can have.");
    }
    entry.elements *= entry.shape.emplace_back(static_cast<int64_t>(extent));
  }
  const uint64_t needed = width == 0 ? entry.elements : entry.elements * width;
  const uint64_t given = width == 0 ? tensor.strings : tensor.size;
  if (has_data && given != needed) {
    return BadDescription(subject + ", " + tensor.dtype + " " + FormatShape(entry.shape) +
                          ", needs " + Counted(needed, width == 0 ? "string" : "byte") +
                          " but was given " + WithCommas(given) + ".");
  }
  return entry;
}

Result<Uint8Array> Index(const Scope& /*scope*/, const DescribedTensors& request) {
  std::vector<BundleEntry> entries;
  uint64_t offset = 0;
  for (const DescribedTensor& tensor : request.tensors) {
    ASSIGN_OR_RETURN(BundleEntry entry, EntryFor(tensor, request.has_data));
    const uint32_t checksum = std::bit_cast<Checksum>(tensor.crc).masked();
    entry.pieces.push_back({.offset = offset, .size = tensor.size, .checksum = checksum});
    offset += tensor.size;
    entries.push_back(std::move(entry));
  }
  ASSIGN_OR_RETURN(std::string index, WriteIndex(entries));
  return Uint8Array{std::move(index)};
}

const QueryGroup kBundleQueries([](QueryTable& table) {
  table.Add("bundle.serialize", Serialize);
  table.Add("bundle.checksum", ExtendChecksum);
  table.Add("bundle.string_head", HeadOfStrings);
  table.Add("bundle.index", Index);
});

}  // namespace
}  // namespace loupe
