#pragma once

#include "base/result.h"
#include "model/graph/model.h"

namespace loupe::graph {

// From the JSON of Keras 2 or 3. Each call of a layer is a node, whose attributes are the layer's
// settings, and each call of a nested model is a scope. The message of a problem is a noun phrase.
Result<TypedGraph> ReadKerasModel(Bytes text);

}  // namespace loupe::graph
