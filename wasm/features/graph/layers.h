// The working form of a layered (Sugiyama) layout, in which every arc is a chain of steps between
// adjacent layers. It is private to the layout: see layout.h.
#pragma once

#include <cstdint>
#include <vector>

namespace loupe::graph {

// A segment from one cell to the cell `to` in the next or the previous layer. The offsets are those
// of its two ends from the centres of their cells.
struct Step {
  uint32_t to = 0;
  double own_offset = 0;
  double other_offset = 0;
};

// A vertex, or a bend: a dummy vertex at which a net passes through a layer.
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
  std::vector<std::vector<uint32_t>> rows;  // The cells of each layer, from left to right.
};

// Crossing reduction. Fills `rows`, which must be empty, and each cell's `place`.
void OrderRows(Layers& layers);

// Coordinate assignment, after OrderRows(). Sets each cell's `x`, so that cells keep apart and
// chains run straight.
void PlaceCells(Layers& layers);

}  // namespace loupe::graph
