#pragma once

#include <vector>

#include "features/checkpoints/outline.h"

namespace loupe {

// An outline's items with their names, kinds, parents, nodes and entries. Every entry has exactly
// one. Parents come before their children, and siblings are in their order.
std::vector<OutlineItem> ListItems(const Weights& weights, bool are_names_escaped);

// Whether the keys were made from objects' paths, even if the object graph is lost.
bool HasObjectKeys(const Weights& weights);

}  // namespace loupe
