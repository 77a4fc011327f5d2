#pragma once

#include <string>

#include "base/bytes.h"

namespace loupe {

// A form of `text` for comparing with others of its kind, or finding in them, and not for showing.
// It ignores case in any script and white space at the ends, and takes a run of it as one space.
std::string SearchKey(Bytes text);

}  // namespace loupe
