// Hands out the strings of a text summary a page at a time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "base/result.h"
#include "model/tensor/tensor.h"

namespace loupe {

struct TextCursor {
  uint64_t element = 0;  // In row-major order.
  uint64_t byte = 0;
  LOUPE_FIELDS(TextCursor, element, byte)
};

struct TextPage {
  Shape shape;
  // Consecutive elements. Only a string that fills a page by itself is cut, between characters.
  std::vector<std::string> cells;
  std::optional<TextCursor> next;  // Absent on the last page.
  LOUPE_FIELDS(TextPage, shape, cells, next)
};

// Start with a default cursor, and then pass each page's `next`. Fails with "bad_summary" unless
// `tensor` holds strings.
Result<TextPage> ReadTextPage(const Tensor& tensor, TextCursor from);

}  // namespace loupe
