// TensorFlow may store a partitioned tensor as slices. Each is a box, with a range on every axis,
// and has a key of its own in the index.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "model/tensor/tensor.h"

namespace loupe {

// What a box takes of one axis.
struct Extent {
  int64_t start = 0;
  int64_t length = 0;
  bool is_whole = false;  // It was stored without a length, which its key spells as -1.
};

// One extent per axis.
using Box = std::vector<Extent>;

// The key in the index under which that box of the tensor `key` is stored.
std::string SliceKey(Bytes key, const Box& box);

// Whether the boxes lie within the shape and cover each of its elements exactly once.
bool TilesShape(const std::vector<Box>& boxes, const Shape& shape);

uint64_t CountElements(const Box& box);

// How many of the box's elements come before the tensor's element `index`, which may be its size.
// A range of the tensor is therefore one range of each box. The shape must have elements.
uint64_t CountBefore(const Box& box, const Shape& shape, uint64_t index);

// Elements that follow each other both in a box and in its tensor.
struct ElementRun {
  uint64_t index = 0;  // Of the first, in the tensor.
  uint64_t count = 0;
};

// The longest run that starts at the box's element `position`.
ElementRun RunAt(const Box& box, const Shape& shape, uint64_t position);

}  // namespace loupe
