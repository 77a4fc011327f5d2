// Raw Snappy, without framing, in which a table's blocks may be stored.
#pragma once

#include <optional>
#include <string>

#include "base/bytes.h"

namespace loupe {

// None if `packed` is malformed, or would unpack to more than `most_bytes`.
std::optional<std::string> Unsnap(Bytes packed, size_t most_bytes);

}  // namespace loupe
