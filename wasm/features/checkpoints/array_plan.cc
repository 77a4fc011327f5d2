#include "features/checkpoints/array_plan.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "formats/numpy/npy.h"
#include "formats/safetensors/header.h"

namespace loupe {
namespace {

constexpr size_t kMaxZipNameBytes = 65'000;
constexpr size_t kNamesInNote = 3;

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

void GiveNames(ArrayFormat format, std::vector<KeptTensor>& arrays) {
  std::map<std::string, uint32_t> uses = {{std::string(safetensors::kMetadataKey), 1}};
  for (KeptTensor& array : arrays) {
    const std::string& name = array.path;
    // A program loads a safetensors file by its keys, so one that was given stays as it is.
    const bool is_kept = format == ArrayFormat::kSafetensors && name == array.key;
    const std::string wanted = is_kept ? ToUtf8(name) : SafeName(name);
    array.key = wanted;
    while (!uses.try_emplace(array.key, 1).second) {
      array.key = wanted + "~" + std::to_string(++uses[wanted]);
    }
  }
}

std::string Listed(const std::vector<const WeightEntry*>& entries) {
  std::string text;
  for (size_t i = 0; i < std::min(entries.size(), kNamesInNote); ++i) {
    text.append(i > 0 ? ", " : "").append(Quoted(PlainKey(entries[i]->name())));
    text += " (" + entries[i]->dtype_name() + ")";
  }
  if (entries.size() <= kNamesInNote) return text;
  return text + " and " + WithCommas(entries.size() - kNamesInNote) + " more";
}

}  // namespace

Result<ArrayPlan> PlanArrays(const Weights& weights, const std::vector<KeptTensor>& tensors,
                             ArrayFormat format) {
  const auto refuse = [&weights](std::string message) {
    return Problem{"does_not_fit", weights.path, 0, std::move(message)};
  };
  const bool is_numpy = format != ArrayFormat::kSafetensors;
  const std::string owner = is_numpy ? "NumPy" : "safetensors";
  ArrayPlan plan{format};
  std::vector<const WeightEntry*> left_out;
  std::vector<const WeightEntry*> widened;
  for (const KeptTensor& tensor : tensors) {
    const WeightEntry& entry = *tensor.entry;
    if (is_numpy ? !entry.has_values() : safetensors::TypeName(entry.dtype).empty()) {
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
  GiveNames(format, plan.arrays);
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
  std::vector<safetensors::NamedTensor> named;
  named.reserve(plan.arrays.size());
  for (const KeptTensor& array : plan.arrays) named.push_back({array.key, array.entry});
  plan.header = safetensors::WriteHeader(named, weights.metadata);
  if (plan.header.size() > kMaxSafetensorsHeaderBytes) {
    return refuse("the names would pass the 100 MB that safetensors allows. Save fewer tensors.");
  }
  return plan;
}

}  // namespace loupe
