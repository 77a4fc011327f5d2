// Files that hold a graph and nothing of a run: a GraphDef, or a SavedModel's saved_model.pb.
#pragma once

#include <optional>

#include "base/bytes.h"
#include "base/result.h"
#include "io/file.h"

namespace loupe {

namespace pb {
class Graph;
}

enum class ModelFormat { kGraphDef, kSavedModel };

// Recognises a model by the first bytes of its file, or returns nullopt. Protobuf files carry no
// signature, and many other kinds end in ".pb".
std::optional<ModelFormat> SniffModel(Bytes head);

// Reads and parses the whole file, which may be pending. For a SavedModel it returns the graph of
// the first meta graph. Fails with "bad_model" if the file is empty, over 2 GB or damaged.
Result<pb::Graph> ReadModel(const File& file);

}  // namespace loupe
