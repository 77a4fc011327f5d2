// Numbers in the cells of a table, as a spreadsheet may have spelled them.
#pragma once

#include <optional>

#include "base/bytes.h"

namespace loupe {

// Whether `text` is digits in groups of three, as "1,234", "12.345.678" and "1 234" are. With one
// comma or point it is also a fraction, and only the rest of the table tells which.
bool HasThousands(Bytes text);

// Reads what ParseDecimal() does not: a decimal comma, a typographic minus, and thousands that
// cannot be a fraction, as in "1,234.5" and "1 234". Several marks of one kind are refused, since a
// German spreadsheet makes "2.345.678" of 2.345678.
std::optional<double> ParseLocalNumber(Bytes text);

}  // namespace loupe
