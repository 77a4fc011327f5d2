// The object graph of a TF2 checkpoint, as the tensor kObjectGraphKey stores it.
#pragma once

#include <deque>

#include "formats/tf_bundle/bundle.h"

namespace loupe {

// The result has at least a root. Fails with "bad_object_graph", without a path, if the message is
// malformed, empty or too large, or refers to a node that it lacks.
Result<ObjectNodes> ParseObjectGraph(Bytes serialized);

// Sets each entry's `owner` to the attribute whose key is the longest prefix of the entry's key.
// `entries` must be in order of key.
void FindOwners(const ObjectNodes& nodes, std::deque<BundleEntry>& entries);

}  // namespace loupe
