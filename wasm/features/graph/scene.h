// The laid-out picture of a hierarchy with some of its groups open. An open group is drawn as a
// frame, and laid out by itself. An edge crosses a frame at a port, called a gate here, so that it
// can be followed from node to node.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "features/graph/captions.h"
#include "features/graph/hierarchy.h"
#include "features/graph/layout.h"

namespace loupe::graph {

struct Box {
  uint32_t item = 0;
  bool is_open = false;
  Caption caption;
  Point corner;
  double width = 0;
  double height = 0;
};

// The stretch of one or more edges that lies within one frame.
struct Line {
  std::vector<Point> route;  // From the producer on, as in Arc.
  bool is_control = false;
  bool has_arrow = false;
  std::string label;
  Point label_at;  // Its left end.
};

struct Scene {
  std::vector<Box> boxes;  // Frames come before what they hold.
  std::vector<Line> lines;
  std::vector<uint32_t> box_of;  // By item: its box, or that of the closed group that hides it.
  std::vector<std::pair<uint32_t, uint32_t>> carried;  // Pairs of an edge and a line that draws it.
  std::vector<uint32_t> left_out;                      // Edges between boxes that have no line.
  double width = 0;
  double height = 0;
};

// `hierarchy` must be that of `model`, and `is_open` is indexed by its items. The result borrows
// nothing.
Scene SceneOf(const Model& model, const Hierarchy& hierarchy, const std::vector<bool>& is_open);

}  // namespace loupe::graph
