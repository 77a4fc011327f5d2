#include "formats/weight_files/elements.h"

#include <algorithm>
#include <string>

#include "base/text.h"

namespace loupe {
namespace {

constexpr uint64_t kPageBytes = 64 << 10;
constexpr uint64_t kMostSpannedPages = 1 << 20;
constexpr size_t kMostPagesAtOnce = kMaxReadBytes / kPageBytes;
constexpr size_t kMostKeptPages = kMostPagesAtOnce / 4;

void NegateIntegers(std::string& elements, size_t width) {
  for (size_t at = 0; at < elements.size(); at += width) {
    uint64_t value = 0;
    std::memcpy(&value, &elements[at], width);
    value = 0 - value;
    std::memcpy(&elements[at], &value, width);
  }
}

// `last` is the byte of each element that has the sign.
void FlipSigns(std::string& elements, size_t width, size_t last) {
  for (size_t at = last; at < elements.size(); at += width) elements[at] ^= '\x80';
}

SharedBytes ValuesOf(const StoredTensor& tensor, std::string elements) {
  const DTypeInfo& info = InfoOf(tensor.dtype);
  if (tensor.is_big_endian) SwapByteOrder(tensor.dtype, elements);
  if (info.kind == DTypeKind::kComplex) {
    if (tensor.is_negated) FlipSigns(elements, info.bytes, info.bytes / 2 - 1);
    if (tensor.is_negated != tensor.is_conjugated) FlipSigns(elements, info.bytes, info.bytes - 1);
  } else if (tensor.is_negated && info.kind == DTypeKind::kFloat) {
    FlipSigns(elements, info.bytes, info.bytes - 1);
  } else if (tensor.is_negated) {
    NegateIntegers(elements, info.bytes);
  }
  return SharedBytes::Own(std::move(elements));
}

// Calls `visit(place)` for each element, with its distance from the tensor's first.
template <typename Visitor>
void VisitPlaces(const StoredTensor& tensor, uint64_t first, uint64_t count, Visitor visit) {
  const size_t last = tensor.shape.size() - 1;
  const auto columns = static_cast<uint64_t>(tensor.shape[last]);
  const uint64_t step = tensor.strides[last];
  while (count > 0) {
    uint64_t place = 0;
    uint64_t rest = first;
    for (size_t axis = last + 1; axis-- > 0;) {
      const auto extent = static_cast<uint64_t>(tensor.shape[axis]);
      place += rest % extent * tensor.strides[axis];
      rest /= extent;
    }
    const uint64_t run = std::min(count, columns - first % columns);
    for (uint64_t i = 0; i < run; ++i, place += step) visit(place);
    first += run;
    count -= run;
  }
}

Problem TooScattered(const StoredTensor& tensor) {
  return {"too_large", tensor.source->path(), 0,
          "tensor " + Quoted(tensor.key) +
              " is a view whose neighbouring elements are spread over more than 1 GiB, which is "
              "the limit. Save it after .contiguous()."};
}

}  // namespace

Result<SharedBytes> ReadStoredOrder(const StoredTensor& tensor, uint64_t first, uint64_t count) {
  if (count == 0) return SharedBytes{};
  const uint64_t width = InfoOf(tensor.dtype).bytes;
  ASSIGN_OR_RETURN(SharedBytes read,
                   tensor.source->Read(tensor.offset + first * width, count * width));
  if (!tensor.is_big_endian && !tensor.is_negated && !tensor.is_conjugated) return read;
  return ValuesOf(tensor, std::string(read.bytes));
}

Result<SharedBytes> ElementReader::Read(const StoredTensor& tensor, uint64_t first,
                                        uint64_t count) {
  if (tensor.strides.empty() || count == 0) return ReadStoredOrder(tensor, first, count);
  Result<std::string> elements = Gather(tensor, first, count);
  if (held_pages_ > kMostKeptPages) *this = {};
  if (!elements) return elements.problem();
  return ValuesOf(tensor, elements.Take());
}

Result<std::string> ElementReader::Gather(const StoredTensor& tensor, uint64_t first,
                                          uint64_t count) {
  const size_t width = InfoOf(tensor.dtype).bytes;
  const uint64_t span = tensor.Span() * width;
  if (span / kPageBytes >= kMostSpannedPages) return TooScattered(tensor);
  if (tensor_ != &tensor) *this = {};
  tensor_ = &tensor;
  pages_.resize(span / kPageBytes + 1);

  std::vector<uint8_t> is_needed(pages_.size());
  VisitPlaces(tensor, first, count,
              [&](uint64_t place) { is_needed[place * width / kPageBytes] = 1; });
  if (static_cast<size_t>(std::ranges::count(is_needed, 1)) > kMostPagesAtOnce) {
    return TooScattered(tensor);
  }
  bool is_pending = false;
  for (size_t page = 0; page < pages_.size(); ++page) {
    if (is_needed[page] == 0 || !pages_[page].bytes.empty()) continue;
    const uint64_t at = page * kPageBytes;
    Result<SharedBytes> read =
        tensor.source->Read(tensor.offset + at, std::min(kPageBytes, span - at));
    if (!read && !IsPending(read.problem())) return read.problem();
    is_pending |= !read;
    if (!read) continue;
    pages_[page] = read.Take();
    ++held_pages_;
  }
  if (is_pending) return Pending();

  std::string elements(count * width, '\0');
  char* out = elements.data();
  VisitPlaces(tensor, first, count, [&](uint64_t place) {
    const char* in = &pages_[place * width / kPageBytes].bytes[place * width % kPageBytes];
    // A copy of a constant size is one instruction, and any other is a call.
    if (width == 4) {
      std::memcpy(out, in, 4);
    } else {
      std::copy_n(in, width, out);
    }
    out += width;
  });
  return elements;
}

}  // namespace loupe
