#include "features/library/library_tensor.h"

#include "base/text.h"

namespace loupe {
namespace {

constexpr uint64_t kMaxWholeBytes = 1 << 30;

bool NeedsWidening(const DTypeInfo& info) {
  return (info.kind == DTypeKind::kFloat && info.bytes < sizeof(float)) ||
         info.name.ends_with("int4");
}

// A string that is implied repeats the last one that is stored.
uint64_t BytesOf(const Tensor& tensor) {
  if (tensor.dtype() != DType::kString) return tensor.size() * tensor.info().bytes;
  uint64_t bytes = tensor.size() * sizeof(double);
  for (uint64_t i = 0; i < tensor.stored_size(); ++i) bytes += tensor.Element(i).size();
  const uint64_t implied = tensor.size() - tensor.stored_size();
  return implied == 0 ? bytes : bytes + implied * tensor.Element(tensor.size() - 1).size();
}

}  // namespace

Result<WholeTensor> WholeTensorOf(const Tensor& tensor) {
  WholeTensor whole{NameOf(tensor.dtype()), tensor.shape()};
  const bool is_string = tensor.dtype() == DType::kString;
  if (!is_string && tensor.info().bytes == 0) return whole;
  const uint64_t bytes = BytesOf(tensor);
  if (bytes > kMaxWholeBytes) {
    return Problem{.code = "too_large",
                   .message = "A tensor of " + Counted(bytes, "byte") +
                              " is more than the 1 GiB that can be given at once."};
  }
  whole.bytes.bytes.reserve(static_cast<size_t>(bytes));
  if (NeedsWidening(tensor.info())) whole.floats.emplace();
  for (uint64_t i = 0; i < tensor.size(); ++i) {
    const Bytes element = tensor.Element(i);
    whole.bytes.bytes += element;
    if (is_string) whole.lengths.push_back(static_cast<double>(element.size()));
    if (whole.floats) AppendRaw(whole.floats->bytes, static_cast<float>(tensor.Number(i)));
  }
  return whole;
}

}  // namespace loupe
