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

// Protobuf files carry no signature, and many kinds end in ".pb". This tells by the first bytes.
std::optional<ModelFormat> SniffModel(Bytes head);

// Of a SavedModel, the graph of its first meta graph.
Result<pb::Graph> ReadModel(const File& file);

}  // namespace loupe
