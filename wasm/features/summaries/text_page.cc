#include "features/summaries/text_page.h"

#include <algorithm>

#include "features/summaries/points.h"

namespace loupe {
namespace {

constexpr size_t kPageBytes = 100'000;
constexpr size_t kPageCells = 600;
constexpr size_t kMostContinuationBytes = 3;

size_t CutBetweenCharacters(Bytes text) {
  size_t size = kPageBytes;
  while (size > kPageBytes - kMostContinuationBytes && (text[size] & 0xC0) == 0x80) --size;
  return size;
}

}  // namespace

Result<TextPage> ReadTextPage(const Tensor& tensor, TextCursor from) {
  if (tensor.dtype() != DType::kString) return WrongForm(tensor, "text");
  TextPage page{tensor.shape()};
  size_t bytes = 0;
  for (TextCursor at = from; at.element < tensor.size(); at = {at.element + 1, 0}) {
    Bytes text = tensor.Element(at.element);
    text.remove_prefix(static_cast<size_t>(std::min<uint64_t>(at.byte, text.size())));
    if (page.cells.size() < kPageCells && text.size() <= kPageBytes - bytes) {
      bytes += page.cells.emplace_back(text).size();
      continue;
    }
    if (page.cells.empty()) {
      at.byte += page.cells.emplace_back(text.substr(0, CutBetweenCharacters(text))).size();
    }
    page.next = at;
    break;
  }
  return page;
}

}  // namespace loupe
