#pragma once

#include <cstdint>
#include <string>

#include "base/bytes.h"

namespace loupe::fuzz {

// Changes a few fields at any depth and keeps the lengths around them right. Changing bytes blindly
// would nearly always stop at protobuf's own parser.
std::string Mutated(Bytes input, uint32_t seed);

}  // namespace loupe::fuzz
