// The working form of a layout, in which every arc is a chain of steps between adjacent layers.
#pragma once

#include <cstdint>
#include <vector>

namespace loupe::graph {

struct Step {
  uint32_t to = 0;
  double own_offset = 0;
  double other_offset = 0;
};

// A vertex, or a bend: the place where a net passes a layer.
struct Cell {
  double width = 0;
  uint32_t layer = 0;
  bool is_bend = false;
  uint32_t place = 0;  // In its row.
  double x = 0;        // Of its centre.
  std::vector<Step> up;
  std::vector<Step> down;
};

struct Layers {
  std::vector<Cell> cells;
  std::vector<std::vector<uint32_t>> rows;
};

// Fills `rows`, which must be empty, and `place`, so that few steps cross.
void OrderRows(Layers& layers);

// Sets `x`, so that cells keep apart and chains run straight.
void PlaceCells(Layers& layers);

}  // namespace loupe::graph
