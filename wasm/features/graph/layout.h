// Layered (Sugiyama) layout of boxes, from top to bottom, in pixels. Nothing here recurses, and the
// time is near-linear in the vertices and in the layers that arcs pass through.
#pragma once

#include <cstdint>
#include <vector>

namespace loupe::graph {

struct Point {
  double x = 0;
  double y = 0;
};

// A pinned vertex is where an arc passes the border of the drawing.
enum class Pin : uint8_t { kFree, kTop, kBottom };

struct Vertex {
  double width = 0;
  double height = 0;
  Pin pin = Pin::kFree;
  bool is_aside = false;  // It does not count when the main component is chosen.
  Point corner;           // The result: its top left.
};

// Where an arc meets a vertex.
struct ArcEnd {
  uint32_t vertex = 0;
  double offset = 0;      // From the centre.
  bool may_shift = true;  // The layout may move it towards the arc's other end.
};

struct Arc {
  ArcEnd upper;  // Its vertex must come before the lower one, unless one is pinned.
  ArcEnd lower;
  uint32_t net = 0;  // Arcs of one net run together for as long as they can.

  // The result, downwards. Each step is straight down, or a curve that starts and ends so.
  std::vector<Point> route;
  Point first_gap;  // The middle of its way to the next layer.
};

struct Drawing {
  std::vector<Vertex> vertices;
  std::vector<Arc> arcs;
  double width = 0;
  double height = 0;
};

// Given the sizes of the vertices and the ends of the arcs, sets every `corner` and `route`, and
// the drawing's size. Each connected component is laid out by itself, and the smaller ones are
// packed beside the main one.
void LayOut(Drawing& drawing);

// The same for one component, which must have a vertex.
void LayOutLayers(Drawing& drawing);

}  // namespace loupe::graph
