#include "features/graph/layout.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/column.h"

namespace loupe::graph {
namespace {

constexpr double kGapBesideMain = 48;
constexpr double kGapBetweenPieces = 18;

// Gives each vertex the number of its piece. All that are pinned are one piece.
std::vector<uint32_t> NumberPieces(const Drawing& drawing) {
  std::vector<uint32_t> leaders(drawing.vertices.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&leaders](uint32_t vertex) {
    while (leaders[vertex] != vertex) vertex = leaders[vertex] = leaders[leaders[vertex]];
    return vertex;
  };
  const auto join = [&](uint32_t a, uint32_t b) {
    a = leader_of(a);
    b = leader_of(b);
    leaders[std::max(a, b)] = std::min(a, b);
  };
  for (const Arc& arc : drawing.arcs) join(arc.upper.vertex, arc.lower.vertex);
  uint32_t pinned = kNone;
  for (uint32_t vertex = 0; vertex < leaders.size(); ++vertex) {
    if (drawing.vertices[vertex].pin == Pin::kFree) continue;
    if (pinned != kNone) join(pinned, vertex);
    pinned = vertex;
  }
  std::vector<uint32_t> pieces;
  uint32_t count = 0;
  for (uint32_t vertex = 0; vertex < leaders.size(); ++vertex) {
    const uint32_t leader = leader_of(vertex);
    pieces.push_back(leader == vertex ? count++ : pieces[leader]);
  }
  return pieces;
}

double ImportanceOf(const Drawing& piece) {
  double area = 0;
  for (const Vertex& vertex : piece.vertices) {
    if (vertex.pin != Pin::kFree) return INFINITY;
    if (!vertex.is_aside) area += vertex.width * vertex.height;
  }
  return area;
}

// Returns the corner of each piece, and sets the size of the whole.
std::vector<Point> Pack(const std::vector<Drawing>& pieces, Drawing& whole) {
  size_t main = 0;
  double most = -1;
  double area = 0;
  for (size_t i = 0; i < pieces.size(); ++i) {
    area += (pieces[i].width + kGapBetweenPieces) * (pieces[i].height + kGapBetweenPieces);
    if (const double importance = ImportanceOf(pieces[i]); importance > most) {
      most = importance;
      main = i;
    }
  }
  std::vector<Point> corners(pieces.size());
  whole.width = pieces[main].width;
  whole.height = pieces[main].height;
  const double column_height = std::max(whole.height, std::sqrt(area));
  Point next{whole.width + kGapBesideMain, 0};
  if (pieces[main].arcs.empty()) next = {0, whole.height + kGapBetweenPieces};
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (i == main) continue;
    if (next.y > 0 && next.y + pieces[i].height > column_height) {
      next = {whole.width + kGapBetweenPieces, 0};
    }
    corners[i] = next;
    whole.width = std::max(whole.width, next.x + pieces[i].width);
    whole.height = std::max(whole.height, next.y + pieces[i].height);
    next.y += pieces[i].height + kGapBetweenPieces;
  }
  return corners;
}

Point Moved(Point point, Point by) { return {point.x + by.x, point.y + by.y}; }

}  // namespace

void LayOut(Drawing& drawing) {
  if (drawing.vertices.empty()) return;
  const std::vector<uint32_t> piece_of = NumberPieces(drawing);
  std::vector<Drawing> pieces(*std::max_element(piece_of.begin(), piece_of.end()) + 1);
  std::vector<uint32_t> inner_vertex;
  std::vector<uint32_t> inner_arc;
  for (size_t i = 0; i < piece_of.size(); ++i) {
    inner_vertex.push_back(pieces[piece_of[i]].vertices.size());
    pieces[piece_of[i]].vertices.push_back(drawing.vertices[i]);
  }
  for (const Arc& arc : drawing.arcs) {
    std::vector<Arc>& arcs = pieces[piece_of[arc.upper.vertex]].arcs;
    inner_arc.push_back(arcs.size());
    arcs.push_back(arc);
    arcs.back().upper.vertex = inner_vertex[arc.upper.vertex];
    arcs.back().lower.vertex = inner_vertex[arc.lower.vertex];
  }
  for (Drawing& piece : pieces) LayOutLayers(piece);

  const std::vector<Point> corners = Pack(pieces, drawing);
  for (size_t i = 0; i < piece_of.size(); ++i) {
    const Vertex& placed = pieces[piece_of[i]].vertices[inner_vertex[i]];
    drawing.vertices[i].corner = Moved(placed.corner, corners[piece_of[i]]);
  }
  for (size_t i = 0; i < inner_arc.size(); ++i) {
    Arc& arc = drawing.arcs[i];
    const uint32_t piece = piece_of[arc.upper.vertex];
    const Arc& routed = pieces[piece].arcs[inner_arc[i]];
    for (const Point point : routed.route) arc.route.push_back(Moved(point, corners[piece]));
    arc.first_gap = Moved(routed.first_gap, corners[piece]);
  }
}

}  // namespace loupe::graph
