#pragma once

#include <vector>

#include "checkpoint/outline.h"

namespace loupe {

constexpr Bytes kAttributesMark = "/.ATTRIBUTES/";
constexpr Bytes kVariableSuffix = "/.ATTRIBUTES/VARIABLE_VALUE";

// An outline's items with their names, kinds, parents, nodes and entries. Every entry has exactly
// one. Parents come before their children, and siblings are in their order.
std::vector<OutlineItem> ListItems(const Checkpoint& checkpoint, bool are_names_escaped);

// Whether the keys were made from objects' paths, even if the object graph is lost.
bool HasObjectKeys(const Bundle& bundle);

}  // namespace loupe
