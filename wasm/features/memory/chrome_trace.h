#pragma once

#include <string>

#include "features/memory/open_step.h"

namespace loupe {

// A step in the Trace Event Format, which Perfetto opens: a process for each device, a thread for
// each row of its lane, and a counter for its memory.
std::string ChromeTraceOf(const OpenStep& open);

}  // namespace loupe
