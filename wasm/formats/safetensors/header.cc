#include "formats/safetensors/header.h"

#include <algorithm>
#include <cmath>
#include <new>
#include <stdexcept>

#include "base/limits.h"
#include "base/sort.h"
#include "base/text.h"
#include "rpc/json.h"

namespace loupe::safetensors {
namespace {

constexpr size_t kMostTypeNameBytes = 40;

// Of dtypes with one name, such as int8 and qint8, the plain one has the lower number.
DType TypeNamed(Bytes name) {
  for (auto number = static_cast<int>(DType::kFloat32);
       !name.empty() && number <= static_cast<int>(DType::kFloat8E4m3fn); ++number) {
    const auto dtype = static_cast<DType>(number);
    if (!InfoOf(dtype).name.starts_with('q') && TypeName(dtype) == name) return dtype;
  }
  return DType::kInvalid;
}

// Throws unless it is a list of at most `most` whole numbers.
std::vector<int64_t> CountsIn(JsonIn list, size_t most) {
  if (!list.is_list() || list.size() > most) throw std::invalid_argument("no short list");
  std::vector<int64_t> counts(list.size());
  for (size_t i = 0; i < counts.size(); ++i) {
    const double count = list.At(i).Number();
    if (!(count >= 0 && count < kMaxExactInteger) || count != std::floor(count)) {
      throw std::invalid_argument("no count");
    }
    counts[i] = static_cast<int64_t>(count);
  }
  return counts;
}

Problem BadEntry(const StoredTensor& entry, const std::string& what) {
  return {"bad_entry", entry.source->path(), 0,
          "tensor " + Quoted(entry.key) + " " + what + ". It is listed without values."};
}

// `data_start` is where the header ends.
std::optional<Problem> Describe(JsonIn description, uint64_t data_start, StoredTensor& entry) {
  try {
    const JsonIn dtype = description.Member("dtype");
    if (dtype.is_absent()) return BadEntry(entry, "has no dtype");
    entry.dtype = TypeNamed(dtype.Text());
    if (entry.dtype == DType::kInvalid) {
      entry.foreign_dtype = dtype.Text().empty() ? "unnamed" : dtype.Text();
      entry.foreign_dtype = ToUtf8(Bytes(entry.foreign_dtype).substr(0, kMostTypeNameBytes));
    }
    entry.shape = CountsIn(description.Member("shape"), kMaxRank);
    const std::vector<int64_t> place = CountsIn(description.Member("data_offsets"), 2);
    if (place.at(1) < place.at(0)) return BadEntry(entry, "ends before it begins");
    entry.offset = data_start + place[0];
    entry.bytes = place[1] - place[0];
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {
    return BadEntry(entry, "has no usable dtype, shape and data_offsets in the header");
  }
  const std::optional<uint64_t> elements = ElementsIn(entry.shape);
  if (!elements) return BadEntry(entry, "has the impossible shape " + FormatShape(entry.shape));
  entry.elements = *elements;
  const uint64_t width = InfoOf(entry.dtype).bytes;
  if (width == 0 || entry.bytes == entry.elements * width) return std::nullopt;
  return BadEntry(entry, "has " + Counted(entry.bytes, "byte") + " for " +
                             Counted(entry.elements, NameOf(entry.dtype) + " element"));
}

// Writers put the tensors end to end, from the header to the end of the file. Without checksums,
// this is the only sign that bytes were lost or gained.
void CheckPlaces(const File& file, uint64_t data_start, TensorListing& header) {
  std::vector<std::pair<uint64_t, StoredTensor*>> by_offset;
  bool is_all_described = true;
  for (StoredTensor& entry : header.tensors) {
    is_all_described &= !entry.problem;
    if (!entry.problem && entry.bytes > 0) by_offset.emplace_back(entry.offset, &entry);
  }
  Sort(by_offset);
  uint64_t end = data_start;
  StoredTensor* furthest = nullptr;
  const auto note_gap = [&](uint64_t next) {
    if (next <= end || !is_all_described || header.why_incomplete) return;
    header.Lack(
        "the header does not match the file",
        {"stray_bytes", file.path(), end,
         "no tensor owns the " + Counted(next - end, "byte") + " from byte " + WithCommas(end) +
             ", so the file was changed after it was saved, and its values may "
             "be wrong. Copy it again, and not as text."});
  };
  for (const auto& [offset, entry] : by_offset) {
    note_gap(std::min(offset, file.size()));
    if (offset < end) {
      entry->problem = BadEntry(*entry, "overlaps " + Quoted(furthest->key));
      furthest->problem = BadEntry(*furthest, "overlaps " + Quoted(entry->key));
    } else if (offset + entry->bytes > file.size()) {
      entry->problem = {"short_file", file.path(), file.size(),
                        "this file ends after " + Counted(file.size(), "byte") + ", but tensor " +
                            Quoted(entry->key) + " reaches to byte " +
                            WithCommas(offset + entry->bytes) +
                            ". It is listed without values; copy the file again."};
    }
    if (offset + entry->bytes > end) furthest = entry;
    end = std::max(end, offset + entry->bytes);
  }
  note_gap(file.size());
}

void ReadMembers(JsonIn root, const File& file, uint64_t data_start, TensorListing& header) {
  for (std::string& key : root.Keys()) {
    const JsonIn member = root.Member(key);
    if (key != kMetadataKey) {
      StoredTensor& entry = header.tensors.emplace_back(StoredTensor{{std::move(key)}, &file});
      entry.problem = Describe(member, data_start, entry);
    } else if (member.is_object()) {
      for (const std::string& name : member.Keys()) {
        if (member.Member(name).is_text()) header.metadata[name] = member.Member(name).Text();
      }
    }
  }
}

}  // namespace

Result<TensorListing> HeaderLister::List() {
  const File& file = file_;
  const auto refusal = [&file](const std::string& why) {
    return Problem{"bad_header", file.path(), 0, why + " Copy or save it again."};
  };
  ASSIGN_OR_RETURN(const SharedBytes head, ReadFileHead(file));
  const std::optional<uint32_t> size = SafetensorsHeaderSize(head.bytes);
  if (!size)
    return refusal(
        "it does not begin as a safetensors file does, with a header of at most 100 MB.");
  if (*size > file.size()) {
    return refusal("it ends after " + Counted(file.size(), "byte") + ", within its header of " +
                   WithCommas(*size) + ".");
  }
  ASSIGN_OR_RETURN(const SharedBytes json,
                   file.Read(kSafetensorsPrefixBytes, *size - kSafetensorsPrefixBytes));
  TensorListing header;
  const auto read = [&](JsonIn root) { ReadMembers(root, file, *size, header); };
  if (!JsonIn::Parse(json.bytes, read)) return refusal("its header is not JSON, so it is damaged.");
  CheckPlaces(file, *size, header);
  return header;
}

std::string TypeName(DType dtype) {
  const DTypeInfo& info = InfoOf(dtype);
  const std::string bits = std::to_string(info.bytes * 8);
  if (dtype == DType::kBfloat16) return "BF16";
  if (dtype == DType::kFloat8E5m2) return "F8_E5M2";
  if (dtype == DType::kFloat8E4m3fn) return "F8_E4M3";
  if (dtype == DType::kComplex64) return "C64";
  if (dtype == DType::kBool) return "BOOL";
  if (info.kind == DTypeKind::kSigned) return "I" + bits;
  if (info.kind == DTypeKind::kUnsigned) return "U" + bits;
  return info.kind == DTypeKind::kFloat && info.bytes > 1 ? "F" + bits : "";
}

std::string WriteHeader(const std::vector<NamedTensor>& tensors,
                        const std::map<std::string, std::string>& metadata) {
  std::string json = "{";
  const auto begin_member = [&json](Bytes key) {
    if (json.back() != '{') json += ',';
    AppendQuoted(json, key);
    json += ':';
  };
  if (!metadata.empty()) {
    begin_member(kMetadataKey);
    json += '{';
    for (const auto& [name, text] : metadata) {
      begin_member(name);
      AppendQuoted(json, text);
    }
    json += '}';
  }
  uint64_t offset = 0;
  for (const auto& [name, entry] : tensors) {
    begin_member(name);
    json += R"({"dtype":")" + TypeName(entry->dtype) + R"(","shape":[)";
    for (size_t i = 0; i < entry->shape.size(); ++i) {
      json.append(i > 0 ? "," : "") += std::to_string(entry->shape[i]);
    }
    json += R"(],"data_offsets":[)" + std::to_string(offset) + ",";
    offset += entry->elements * InfoOf(entry->dtype).bytes;
    json += std::to_string(offset) + "]}";
  }
  json += '}';
  json.append((8 - json.size() % 8) % 8, ' ');  // So that the elements are aligned.
  std::string header;
  AppendRaw(header, uint64_t{json.size()});
  return header + json;
}

}  // namespace loupe::safetensors
