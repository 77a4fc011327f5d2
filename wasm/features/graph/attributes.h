// The attributes of a graph's nodes, as text for the Graph view.
#pragma once

#include <string>
#include <vector>

#include "model/graph/model.h"
#include "model/tensor/tensor.h"

namespace loupe::pb {
class Attribute;
}

namespace loupe::graph {

// The attribute's value in a line or a few. Long lists and strings are cut, with an ellipsis.
std::string TextOf(const pb::Attribute& attribute);

// The names of the functions that the attribute refers to.
std::vector<std::string> FunctionsOf(const pb::Attribute& attribute);

// A constant's value if that is short, else its type. Empty for any other node.
std::string ConstantText(const pb::Node& node);

// Decodes an attribute that holds a tensor. The result may point into the attribute, so `owner`
// must be what keeps that alive. The message of a problem is a noun phrase, for the caller to
// complete.
Result<Tensor> TensorIn(const pb::Attribute& attribute, std::shared_ptr<const void> owner);

}  // namespace loupe::graph
