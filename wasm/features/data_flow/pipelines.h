// Follows a bad value back through an input pipeline. A dump records the traces of the pipeline's
// functions and which dataset was made from which, but not which element went into which batch.
#pragma once

#include <vector>

#include "features/data_flow/data_flow.h"

namespace loupe {

// For a batch that an iterator gave, or an argument of a pipeline's function: the results of the
// nearest stages before it that have one of its faults, or the eager tensors that the dataset was
// made of. Empty if the value is healthy, or if its fault was in the data from the start.
std::vector<Value> PipelineSources(const DataFlow& flow, Value value);

}  // namespace loupe
