#include "features/checkpoints/array_copy.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "formats/numpy/npy.h"
#include "model/weights/weights.h"

namespace loupe {
namespace {

constexpr uint64_t kMostStringsAtOnce = 16 << 10;
constexpr uint64_t kMostPaddingBytes = uint64_t{4} << 30;

uint64_t StringsAtOnce(uint64_t width) {
  return std::clamp<uint64_t>(kOutputBlockBytes / std::max<uint64_t>(width, 1), 1,
                              kMostStringsAtOnce);
}

}  // namespace

std::optional<Problem> ArrayCopy::Measure(const WeightEntry& entry, Progress& progress) const {
  ASSIGN_OR_RETURN(
      const Tensor strings,
      weights_.ReadElements(entry, progress.measured, StringsAtOnce(entry.bytes / entry.elements)));
  progress.measured += strings.size();
  progress.width = std::max(progress.width, NpyWidth(strings));
  if (entry.elements <= (entry.bytes + kMostPaddingBytes) / progress.width) return std::nullopt;
  return Problem{"does_not_fit", weights_.path, 0,
                 "NumPy pads every string of " + Quoted(entry.key) + " to the longest, of " +
                     Counted(progress.width, "byte") + ", which would add over 4 GiB. Drop it."};
}

Result<bool> ArrayCopy::Advance(const WeightEntry& entry, Progress& progress,
                                std::string& out) const {
  if (!progress.is_sound) {
    Result<bool> is_sound = progress.check.Advance(kOutputBlockBytes);
    if (!is_sound) return is_sound;
    progress.is_sound = *is_sound;
    return false;
  }
  const bool is_string = entry.dtype == DType::kString;
  if (is_string && progress.measured < entry.elements) {
    if (auto problem = Measure(entry, progress)) return *problem;
    return false;
  }
  const bool is_numpy = plan_.format != ArrayFormat::kSafetensors;
  const bool is_widened = is_numpy && NumPyLacksFloat(entry.dtype);
  if (!is_string) progress.width = is_widened ? sizeof(float) : InfoOf(entry.dtype).bytes;
  const uint64_t count =
      is_string ? StringsAtOnce(progress.width) : kOutputBlockBytes / progress.width;
  ASSIGN_OR_RETURN(const Tensor block, weights_.ReadElements(entry, progress.written, count));
  if (is_numpy && !std::exchange(progress.has_header, true)) {
    out += NpyHeader(block, entry.shape, progress.width);
  }
  // Integers of 4 bits, and truth values, take a byte whose other bits may be anything.
  const bool is_loose = progress.width == 1 && block.info().kind != DTypeKind::kFloat;
  if (is_string || is_widened || is_loose) {
    for (uint64_t i = 0; i < block.size(); ++i) AppendNpyElement(block, i, progress.width, out);
  } else if (block.size() > 0) {
    out.append(block.Element(0).data(), static_cast<size_t>(block.size()) * progress.width);
  }
  progress.written += block.size();
  return progress.written == entry.elements;
}

Result<bool> ArrayCopy::Step(std::string& out) {
  out += std::exchange(plan_.header, {});
  const WeightEntry& entry = *plan_.arrays.at(next_).entry;
  if (!progress_) progress_ = Progress{TensorCheck(weights_, entry)};
  Result<bool> is_complete = Advance(entry, *progress_, out);
  if (!is_complete || !*is_complete) return is_complete;
  progress_.reset();
  return ++next_ == plan_.arrays.size() || plan_.format != ArrayFormat::kSafetensors;
}

}  // namespace loupe
