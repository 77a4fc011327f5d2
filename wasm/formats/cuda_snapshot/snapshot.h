#pragma once

#include "formats/pytorch/pickle.h"
#include "model/trace/trace.h"

namespace loupe {

// Adds a snapshot of PyTorch's CUDA allocator to `trace` as memory events, until the trace is full.
// Its segments show only the moment of the dump, and its entries only the latest changes. So what
// was allocated before the first entry is worked out backwards, and added at that entry's time.
// Returns false if `snapshot` has no list of segments.
bool AddSnapshot(const pytorch::Pickled& snapshot, Trace& trace);

}  // namespace loupe
