#include "checkpoint/array_plan.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "checkpoint/serializer.h"
#include "tensor/npy.h"

namespace loupe {
namespace {

constexpr size_t kMaxZipNameBytes = 65'000;
constexpr size_t kMaxSafetensorsHeaderBytes = 100'000'000;
constexpr size_t kNamesInNote = 3;

// Empty for a dtype that safetensors lacks.
std::string SafetensorsType(DType dtype) {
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

std::string ReadableName(Bytes key) {
  const size_t mark = key.find(kAttributesMark);
  if (mark == Bytes::npos) return std::string(key);
  const Bytes path = key.substr(0, mark);
  const Bytes attribute = key.substr(mark + kAttributesMark.size());
  if (attribute == "VARIABLE_VALUE") return path.empty() ? "value" : UnescapeName(path);
  return (path.empty() ? "" : UnescapeName(path) + "/") + UnescapeName(attribute);
}

// Unpacking the zip must not write outside its folder.
std::string SafeName(Bytes name) {
  std::string text = ToUtf8(name);
  std::ranges::replace_if(
      text, [](uint8_t byte) { return byte < ' ' || byte == '\\'; }, '_');
  if (text.size() > 1 && text[1] == ':') text[1] = '_';
  std::string safe;
  for (const Bytes part : Split(text, "/")) {
    if (!safe.empty()) safe += '/';
    safe += part.empty() || part == "." || part == ".." ? "_" : part;
  }
  return safe;
}

void GiveNames(std::vector<KeptTensor>& arrays) {
  std::map<std::string, uint32_t> uses = {{"__metadata__", 1}};
  for (KeptTensor& array : arrays) {
    const std::string wanted = SafeName(ReadableName(array.key));
    array.key = wanted;
    while (!uses.try_emplace(array.key, 1).second) {
      array.key = wanted + "~" + std::to_string(++uses[wanted]);
    }
  }
}

std::string SafetensorsHeader(const std::vector<KeptTensor>& arrays) {
  std::string json = "{";
  uint64_t offset = 0;
  for (const auto& [entry, name] : arrays) {
    json += json.size() > 1 ? ",\"" : "\"";
    // A safe name has nothing else that JSON escapes.
    for (const char letter : name) json.append(letter == '"' ? "\\" : "") += letter;
    json += R"(":{"dtype":")" + SafetensorsType(entry->dtype) + R"(","shape":[)";
    for (size_t i = 0; i < entry->shape.size(); ++i) {
      json.append(i > 0 ? "," : "") += std::to_string(entry->shape[i]);
    }
    json += R"(],"data_offsets":[)" + std::to_string(offset) + ",";
    offset += entry->elements * InfoOf(entry->dtype).bytes;
    json += std::to_string(offset) + "]}";
  }
  json += '}';
  json.append((8 - json.size() % 8) % 8, ' ');
  std::string header;
  AppendRaw(header, uint64_t{json.size()});
  return header + json;
}

std::string Listed(const std::vector<const BundleEntry*>& entries) {
  std::string text;
  for (size_t i = 0; i < std::min(entries.size(), kNamesInNote); ++i) {
    text.append(i > 0 ? ", " : "").append(Quoted(ReadableName(entries[i]->key)));
    text += " (" + NameOf(entries[i]->dtype) + ")";
  }
  if (entries.size() <= kNamesInNote) return text;
  return text + " and " + WithCommas(entries.size() - kNamesInNote) + " more";
}

}  // namespace

Result<ArrayPlan> PlanArrays(const Bundle& bundle, const std::vector<KeptTensor>& tensors,
                             ArrayFormat format) {
  const auto refuse = [&bundle](std::string message) {
    return Problem{"does_not_fit", bundle.index->path(), 0, std::move(message)};
  };
  const bool is_numpy = format != ArrayFormat::kSafetensors;
  const std::string owner = is_numpy ? "NumPy" : "safetensors";
  ArrayPlan plan{format};
  std::vector<const BundleEntry*> left_out;
  std::vector<const BundleEntry*> widened;
  for (const KeptTensor& tensor : tensors) {
    const BundleEntry& entry = *tensor.entry;
    if (is_numpy ? !entry.has_values() : SafetensorsType(entry.dtype).empty()) {
      left_out.push_back(&entry);
      continue;
    }
    if (entry.problem) return *entry.problem;
    if (is_numpy && NumPyLacksFloat(entry.dtype)) widened.push_back(&entry);
    plan.arrays.push_back(tensor);
  }
  if (plan.arrays.empty()) {
    if (left_out.empty()) return refuse("there is no tensor to save.");
    return refuse(owner + " has no type for " + Listed(left_out) + ".");
  }
  if (format == ArrayFormat::kNpy && plan.arrays.size() > 1) {
    return refuse("a .npy file holds one tensor, and here are " + WithCommas(plan.arrays.size()) +
                  ". Choose one, or use .npz.");
  }
  if (!left_out.empty()) {
    plan.notes.push_back("Leaves out what " + owner + " has no type for: " + Listed(left_out) +
                         ".");
  }
  if (!widened.empty())
    plan.notes.push_back("Widens to float32, exactly: " + Listed(widened) + ".");
  GiveNames(plan.arrays);
  const auto is_long = [](const KeptTensor& array) { return array.key.size() > kMaxZipNameBytes; };
  if (format == ArrayFormat::kNpz && std::ranges::any_of(plan.arrays, is_long)) {
    return refuse("a name is too long for a .npz file. Choose a deeper root, or use safetensors.");
  }
  if (is_numpy) return plan;

  // With the widest elements first, every tensor is aligned for a reader that maps the file.
  std::vector<KeptTensor> aligned;
  for (const int width : {8, 4, 2, 1}) {
    for (const KeptTensor& array : plan.arrays) {
      if (InfoOf(array.entry->dtype).bytes == width) aligned.push_back(array);
    }
  }
  plan.arrays = std::move(aligned);
  plan.header = SafetensorsHeader(plan.arrays);
  if (plan.header.size() > kMaxSafetensorsHeaderBytes) {
    return refuse("the names would pass the 100 MB that safetensors allows. Save fewer tensors.");
  }
  return plan;
}

}  // namespace loupe
