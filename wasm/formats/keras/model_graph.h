// Converts the JSON of a Keras 2 or 3 model into a graph.
#pragma once

#include "base/result.h"
#include "model/graph/model.h"

namespace loupe::graph {

// Each call of a layer becomes a node, whose attributes are the layer's settings, and each call of
// a nested model becomes a scope. Fails with "bad_model" if `text` is not such JSON, or if the
// model is too large. The problem has no path, and its message is a noun phrase, for
// RecordFiles::Within().
Result<TypedGraph> ReadKerasModel(Bytes text);

}  // namespace loupe::graph
