// A whole checkpoint of TensorFlow: its bundle, its objects, and its place in a series.
#pragma once

#include <memory>
#include <vector>

#include "formats/tf_bundle/bundle.h"

namespace loupe {

// `files` are the index, and then any of the shards and the state file. Reads the index, the state
// file and the object graph, and may be pending. The result is a Bundle. If it has no objects but
// should have, it has an entry for kObjectGraphKey or a damaged index.
Result<std::unique_ptr<Weights>> OpenCheckpoint(const std::vector<const File*>& files);

}  // namespace loupe
