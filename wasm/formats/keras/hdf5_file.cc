#include "formats/keras/hdf5_file.h"

#include <algorithm>

#include "base/text.h"
#include "formats/weight_files/kind.h"
#include "formats/weight_files/limits.h"

namespace loupe::hdf5 {
namespace {

constexpr uint64_t kPageBytes = 8 << 10;
constexpr size_t kMostPages = 2048;

enum MessageType : uint16_t {
  kShape = 1,
  kLinkInfo = 2,
  kType = 3,
  kLink = 6,
  kExternalData = 7,
  kLayout = 8,
  kAttribute = 12,
  kContinuation = 16,
  kSymbolTable = 17,
};

constexpr uint8_t kSharedFlag = 2;

// The number of `width` bytes at `offset`. What lies past the end counts as zeros.
uint64_t Field(Bytes bytes, uint64_t offset, size_t width = 8) {
  uint64_t number = 0;
  if (offset < bytes.size()) bytes.copy(reinterpret_cast<char*>(&number), width, offset);
  return number;
}

uint64_t Padded(uint64_t size) { return (size + 7) / 8 * 8; }

void SetType(Bytes type, StoredTensor& dataset) {
  constexpr Bytes kClasses[] = {"integer",  "float",     "time", "text", "bit field", "opaque",
                                "compound", "reference", "enum", "text", "array"};
  const uint64_t kind = Field(type, 0, 1) & 15;
  const uint64_t flags = Field(type, 1, 1);
  const uint64_t width = Field(type, 4, 4);
  const bool uses_all_bits = Field(type, 8, 2) == 0 && Field(type, 10, 2) == 8 * width;
  const uint64_t exponent_bits = Field(type, 13, 1);
  if (kind == 0 && uses_all_bits) {
    dataset.dtype =
        PlainTypeOf((flags & 8) != 0 ? DTypeKind::kSigned : DTypeKind::kUnsigned, width);
  } else if (kind == 1 && uses_all_bits && exponent_bits == 2 + 3 * (std::bit_width(width) - 1U)) {
    dataset.dtype = PlainTypeOf(DTypeKind::kFloat, width);  // 5, 8 or 11 bits.
  } else if (width == 2 && (kind == 5 || (kind == 1 && exponent_bits == 8))) {
    dataset.dtype = DType::kBfloat16;  // Keras writes it as opaque.
  } else if (kind == 8 && width == 1) {
    dataset.dtype = DType::kBool;
  }
  dataset.is_big_endian = kind <= 1 && (flags & 1) != 0;
  if (dataset.dtype != DType::kInvalid) return;
  // Class 9 is text only if its flags say so.
  const bool is_list = kind == 9 && (flags & 15) != 1;
  dataset.foreign_dtype = is_list                      ? "list"
                          : kind < std::size(kClasses) ? kClasses[kind]
                                                       : "unnamed";
  dataset.cannot_hold_nan = dataset.foreign_dtype == "text";
}

// `how` completes "is ...".
void Withhold(StoredTensor& dataset, const std::string& how) {
  if (dataset.cannot_hold_nan) return;
  dataset.why_no_values = "is " + how + ", which Keras does not write and which is not read";
  dataset.foreign_dtype = dataset.dtype_name() + ", unread";
  dataset.dtype = DType::kInvalid;
}

// False if it is damaged.
bool DescribeDataset(Bytes shape, Bytes type, Bytes layout, Bytes obstacle, StoredTensor& dataset) {
  const uint64_t rank = Field(shape, 1, 1);
  const size_t first_extent = Field(shape, 0, 1) == 1 ? 8 : 4;
  if (type.empty() || (obstacle.empty() && shape.size() < first_extent + 8 * rank)) return false;
  for (uint64_t axis = 0; axis < rank; ++axis) {
    dataset.shape.push_back(static_cast<int64_t>(Field(shape, first_extent + 8 * axis)));
  }
  SetType(type, dataset);
  const uint64_t elements = ElementsIn(dataset.shape).value_or(0);
  const uint64_t layout_class = Field(layout, 1, 1);
  if (!obstacle.empty()) {
    Withhold(dataset, std::string(obstacle));
  } else if (Field(shape, 0, 1) != 1 || Field(layout, 0, 1) != 3) {
    Withhold(dataset, "in another version of HDF5's structures");
  } else if (layout_class != 1) {
    Withhold(dataset, layout_class == 2 ? "chunked or compressed" : "not stored in one piece");
  } else if (elements > 0 && Field(layout, 2) == kNoAddress) {
    Withhold(dataset, "without stored elements");
  } else if (elements > 0) {
    dataset.offset = Field(layout, 2);
    return !dataset.has_values() || Field(layout, 10) == elements * InfoOf(dataset.dtype).bytes;
  }
  return true;
}

}  // namespace

Problem Hdf5File::Damaged(const char* what, uint64_t address) const {
  const bool is_outside = address >= file_.size();
  return {"bad_header", file_.path(), std::min(address, file_.size()),
          what + (is_outside ? " lies past the end of the file"
                             : " is damaged at byte " + WithCommas(address))};
}

Result<std::string> Hdf5File::Read(uint64_t address, uint64_t size, const char* what) {
  if (address > file_.size() || size > file_.size() - address || size > kMaxHeaderBytes) {
    return Damaged(what, address);
  }
  if (pages_.size() > kMostPages) pages_.clear();
  std::string bytes;
  bool is_pending = false;
  for (uint64_t start = address / kPageBytes * kPageBytes; start < address + size;
       start += kPageBytes) {
    std::string& page = pages_[start];
    if (page.empty()) {
      const Result<SharedBytes> read =
          file_.Read(start, std::min(kPageBytes, file_.size() - start));
      if (!read && !IsPending(read.problem())) return read.problem();
      is_pending |= !read;
      if (!read) continue;
      page = read->bytes;
    }
    const uint64_t from = std::max(address, start);
    bytes.append(page, from - start, std::min(address + size - from, kPageBytes));
  }
  if (is_pending) return Pending();
  parsed_bytes_ += size;
  return bytes;
}

Result<Superblock> Hdf5File::ReadSuperblock() {
  ASSIGN_OR_RETURN(const std::string block, Read(0, 72, "its start"));
  if (!block.starts_with(kHdf5Signature)) return Damaged("its start", 0);
  if (block[8] != 0 || block[13] != 8 || block[14] != 8) {
    return Problem{"unsupported_format", file_.path(), 0,
                   "it is in another version of HDF5 (superblock " +
                       std::to_string(Field(block, 8, 1)) + ") than Keras writes"};
  }
  return Superblock{Field(block, 64), Field(block, 40)};
}

Result<std::vector<Hdf5File::Message>> Hdf5File::ReadMessages(uint64_t address) {
  constexpr const char* kWhat = "its header";
  ASSIGN_OR_RETURN(const std::string prefix, Read(address, 16, kWhat));
  if (prefix.starts_with("OHDR")) {
    return Problem{"unsupported_format", file_.path(), address,
                   "it is in a newer version of HDF5's structures than Keras writes"};
  }
  if (prefix[0] != 1) return Damaged(kWhat, address);
  std::vector<Message> messages;
  std::vector<std::pair<uint64_t, uint64_t>> blocks = {{address + 16, Field(prefix, 8, 4)}};
  uint64_t total = 0;
  for (size_t i = 0; i < blocks.size(); ++i) {
    ASSIGN_OR_RETURN(const std::string block, Read(blocks[i].first, blocks[i].second, kWhat));
    total += block.size();
    if (i == kMaxHeaderBlocks || total > kMaxHeaderBytes) return Damaged(kWhat, address);
    for (Bytes rest = block; rest.size() >= 8;) {
      const auto type = Load<uint16_t>(rest.data());
      const Bytes body = rest.substr(8, Field(rest, 2, 2));
      if (body.size() < Field(rest, 2, 2)) return Damaged(kWhat, address);
      if (type == kContinuation) blocks.emplace_back(Field(body, 0), Field(body, 8));
      if (type != 0) messages.push_back({type, static_cast<uint8_t>(rest[4]), std::string(body)});
      rest.remove_prefix(8 + body.size());
    }
  }
  return messages;
}

// Empty unless the attribute is called "name" and is a short text. Its value is an object of a
// global heap: a collection of objects, each with a number and a size.
Result<std::string> Hdf5File::ReadNameAttribute(Bytes body) {
  constexpr uint64_t kMostCollectionBytes = 64 << 10;
  constexpr uint64_t kMostNameBytes = 200;
  constexpr uint64_t kTypeAt = 16;
  if (body.size() < kTypeAt || body[0] != 1 || body.substr(8, 5) != Bytes("name\0", 5) ||
      (Field(body, kTypeAt, 1) & 15) != 9) {
    return std::string();
  }
  const uint64_t value_at = kTypeAt + Padded(Field(body, 4, 2)) + Padded(Field(body, 6, 2));
  const uint64_t length = Field(body, value_at, 4);
  const uint64_t address = Field(body, value_at + 4);
  ASSIGN_OR_RETURN(const std::string start, Read(address, 16, "a name"));
  if (!start.starts_with("GCOL") || length > kMostNameBytes) return std::string();
  const uint64_t parsed_before = parsed_bytes_;  // Thousands of names share one collection.
  ASSIGN_OR_RETURN(const std::string objects,
                   Read(address, std::min(Field(start, 8), kMostCollectionBytes), "a name"));
  parsed_bytes_ = parsed_before;
  for (uint64_t at = 16; at + 16 + length <= objects.size();) {
    if (Field(objects, at, 2) == Field(body, value_at + 12, 4))
      return objects.substr(at + 16, length);
    at += 16 + Padded(Field(objects, at + 8, 4));
  }
  return std::string();
}

Result<Object> Hdf5File::ReadObject(uint64_t address) {
  ASSIGN_OR_RETURN(const std::vector<Message> messages, ReadMessages(address));
  std::map<uint16_t, Bytes> bodies;
  Bytes obstacle;
  Bytes name;
  for (const auto& [type, flags, body] : messages) {
    bodies[type] = body;
    if (type == kExternalData) obstacle = "stored in another file";
    if ((type == kShape || type == kType) && (flags & kSharedFlag) != 0)
      obstacle = "of a shared type";
    if (type == kAttribute && Bytes(body).find(Bytes("name\0", 5)) == 8) name = body;
  }
  if (bodies.contains(kLinkInfo) || bodies.contains(kLink)) {
    return Problem{"unsupported_format", file_.path(), address,
                   "it lists its members in HDF5's newer way, as a name that is not ASCII brings "
                   "about"};
  }
  Object object;
  if (bodies.contains(kSymbolTable)) {
    object = {Object::Kind::kGroup, Field(bodies[kSymbolTable], 0), Field(bodies[kSymbolTable], 8)};
    Result<std::string> text = ReadNameAttribute(name);
    if (!text && IsPending(text.problem())) return Pending();
    if (text) object.name = text.Take();
  } else if (bodies.contains(kLayout)) {
    object.kind = Object::Kind::kDataset;
    object.dataset.source = &file_;
    if (!DescribeDataset(bodies[kShape], bodies[kType], bodies[kLayout], obstacle,
                         object.dataset)) {
      return Damaged("its header", address);
    }
  } else if (!bodies.contains(kType) || bodies.contains(kShape)) {
    return Damaged("its header", address);
  }
  return object;
}

Result<std::string> Hdf5File::ReadName(uint64_t heap, uint64_t offset) {
  constexpr const char* kWhat = "the list of its members' names";
  ASSIGN_OR_RETURN(const std::string start, Read(heap, 32, kWhat));
  if (!start.starts_with("HEAP") || offset >= Field(start, 8)) return Damaged(kWhat, heap);
  for (const uint64_t most : {size_t{64}, kMaxKeyBytes}) {
    ASSIGN_OR_RETURN(const std::string text, Read(Field(start, 24) + offset,
                                                  std::min(most, Field(start, 8) - offset), kWhat));
    const size_t end = text.find('\0');
    if (end == 0 || text.find('/') < end) break;
    if (end != Bytes::npos) return text.substr(0, end);
  }
  return Damaged(kWhat, heap);
}

Result<Hdf5Node> Hdf5File::ReadNode(uint64_t address, uint64_t heap) {
  constexpr const char* kWhat = "the list of its members";
  constexpr size_t kMemberBytes = 40;
  constexpr uint64_t kSoftLink = 2;
  ASSIGN_OR_RETURN(const std::string start, Read(address, 8, kWhat));
  const uint64_t count = Field(start, 6, 2);
  Hdf5Node node;
  if (start.starts_with(Bytes("TREE\0", 5))) {
    ASSIGN_OR_RETURN(const std::string children, Read(address + 32, 16 * count, kWhat));
    for (uint64_t i = 0; i < count; ++i) node.children.push_back(Field(children, 16 * i));
    return node;
  }
  if (!start.starts_with("SNOD")) return Damaged(kWhat, address);
  ASSIGN_OR_RETURN(const std::string members, Read(address + 8, kMemberBytes * count, kWhat));
  for (size_t at = 0; at < members.size(); at += kMemberBytes) {
    if (Field(members, at + 16, 4) == kSoftLink) continue;
    ASSIGN_OR_RETURN(std::string name, ReadName(heap, Field(members, at)));
    node.members.push_back({std::move(name), Field(members, at + 8)});
  }
  return node;
}

}  // namespace loupe::hdf5
