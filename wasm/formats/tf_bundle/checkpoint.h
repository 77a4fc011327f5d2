// A whole checkpoint of TensorFlow: its bundle, its objects, and its place in a series.
#pragma once

#include <memory>
#include <vector>

#include "formats/tf_bundle/bundle.h"

namespace loupe {

// `files` are the index, then any of the shards, and last the state file if there is one. Reads the
// index, the state file and the object graph, which may be pending, and fails as OpenBundle() does.
// The result is a Bundle, which borrows the files. If its object graph cannot be read, it has no
// `nodes`, and its `problems` say why.
Result<std::unique_ptr<Weights>> OpenCheckpoint(const std::vector<const File*>& files);

}  // namespace loupe
