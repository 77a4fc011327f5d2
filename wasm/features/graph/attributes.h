#pragma once

#include <string>
#include <vector>

#include "model/graph/model.h"
#include "model/tensor/tensor.h"

namespace loupe::pb {
class Attribute;
}

namespace loupe::graph {

// A line or a few. Long lists and texts are cut, and say so.
std::string TextOf(const pb::Attribute& attribute);

// The functions that it names.
std::vector<std::string> FunctionsOf(const pb::Attribute& attribute);

// A constant's value if that is short, else its type. Empty for any other node.
std::string ConstantText(const pb::Node& node);

// The tensor borrows the attribute's bytes. The message of a problem is a noun phrase.
Result<Tensor> TensorIn(const pb::Attribute& attribute, std::shared_ptr<const void> owner);

}  // namespace loupe::graph
