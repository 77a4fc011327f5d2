#pragma once

#include <string>

#include "base/bytes.h"

namespace loupe {

// Text from a file as one cell of RFC 4180 that is safe to open and to print:
// - what a spreadsheet would run as a formula gets an apostrophe in front;
// - control characters other than tab and line feed, and the marks that reorder or break a line,
//   are spelled \uNNNN;
// - invalid UTF-8 is spelled as ToUtf8() does.
std::string CsvCell(Bytes text);

}  // namespace loupe
