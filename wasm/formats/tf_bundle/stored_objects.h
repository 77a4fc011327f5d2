// The object graph of a TF2 checkpoint, as the tensor kObjectGraphKey stores it.
#pragma once

#include <vector>

#include "formats/tf_bundle/bundle.h"

namespace loupe {

// The result has a root. A problem has no path.
Result<ObjectNodes> ParseObjectGraph(Bytes serialized);

// Gives each entry as its owner the attribute with the longest key that the entry's key begins
// with. `entries` is in order of key.
void FindOwners(const ObjectNodes& nodes, std::vector<BundleEntry>& entries);

}  // namespace loupe
