// From a drawing to layers and back.
#include "features/graph/layers.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "features/graph/layout.h"

namespace loupe::graph {
namespace {

constexpr double kLayerGap = 32;
constexpr double kBorderGap = 14;
constexpr double kWidestGap = 110;

// As high as its inputs allow. Then a chain that begins at a source sinks to its consumers, so
// that a variable stands beside its layer and not at the top of the picture. So does whatever has
// more outputs than inputs.
void AssignLayers(const Drawing& drawing, std::vector<Cell>& cells) {
  const size_t count = drawing.vertices.size();
  const auto pin = [&drawing](size_t vertex) { return drawing.vertices[vertex].pin; };
  std::vector<std::vector<uint32_t>> lowers(count);
  std::vector<uint32_t> inputs(count);
  uint32_t first = 0;
  for (const Arc& arc : drawing.arcs) {
    lowers[arc.upper.vertex].push_back(arc.lower.vertex);
    ++inputs[arc.lower.vertex];
    if (pin(arc.upper.vertex) == Pin::kTop) first = 1;
  }
  std::vector<bool> follows_fork(count);
  for (const Arc& arc : drawing.arcs) {
    if (lowers[arc.upper.vertex].size() > 1) follows_fork[arc.lower.vertex] = true;
  }
  uint32_t last = first;
  for (size_t vertex = 0; vertex < count; ++vertex) {
    if (pin(vertex) != Pin::kFree) continue;
    const uint32_t layer = cells[vertex].layer = std::max(cells[vertex].layer, first);
    last = std::max(last, layer);
    for (const uint32_t lower : lowers[vertex]) {
      cells[lower].layer = std::max(cells[lower].layer, layer + 1);
      if (follows_fork[vertex]) follows_fork[lower] = true;
    }
  }
  for (size_t vertex = 0; vertex < count; ++vertex) {
    if (pin(vertex) == Pin::kBottom) cells[vertex].layer = last + 1;
  }
  for (size_t vertex = count; vertex-- > 0;) {
    if (pin(vertex) != Pin::kFree) continue;
    uint32_t nearest = UINT32_MAX;
    for (const uint32_t lower : lowers[vertex]) {
      if (pin(lower) == Pin::kFree) nearest = std::min(nearest, cells[lower].layer);
    }
    const size_t fewest_outputs = inputs[vertex] + (follows_fork[vertex] ? 1 : 0);
    if (nearest != UINT32_MAX && lowers[vertex].size() >= fewest_outputs) {
      cells[vertex].layer = nearest - 1;
    }
  }
}

// Returns the cells that each arc passes, its ends included.
std::vector<std::vector<uint32_t>> AddSteps(const Drawing& drawing, std::vector<Cell>& cells) {
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> bends;  // By net and layer.
  std::vector<std::vector<uint32_t>> chains;
  for (const Arc& arc : drawing.arcs) {
    std::vector<uint32_t>& chain = chains.emplace_back(1, arc.upper.vertex);
    const uint32_t last = cells[arc.lower.vertex].layer;
    bool was_shared = false;
    for (uint32_t layer = cells[arc.upper.vertex].layer + 1; layer <= last; ++layer) {
      const uint32_t from = chain.back();
      uint32_t to = arc.lower.vertex;
      bool is_shared = false;
      if (layer < last) {
        const auto [bend, is_new] = bends.emplace(std::pair(arc.net, layer), cells.size());
        if (is_new) cells.push_back({.layer = layer, .is_bend = true});
        to = bend->second;
        is_shared = !is_new;
      }
      const double from_offset = chain.size() == 1 ? arc.upper.offset : 0;
      const double to_offset = layer == last ? arc.lower.offset : 0;
      const auto& up = cells[to].up;
      const bool exists =
          is_shared && (was_shared || std::any_of(up.begin(), up.end(), [from](const Step& step) {
                          return step.to == from;
                        }));
      if (!exists) {
        cells[from].down.push_back({to, from_offset, to_offset});
        cells[to].up.push_back({from, to_offset, from_offset});
      }
      was_shared = is_shared;
      chain.push_back(to);
    }
  }
  return chains;
}

struct Band {
  double top = 0;
  double bottom = 0;
};

// A gap grows with the way that steps go sideways in it, so that they do not run flat.
std::vector<Band> StackBands(const Layers& layers, const std::vector<Vertex>& vertices) {
  std::vector<double> heights(layers.rows.size());
  for (size_t i = 0; i < vertices.size(); ++i) {
    double& height = heights[layers.cells[i].layer];
    height = std::max(height, vertices[i].height);
  }
  std::vector<Band> bands;
  double top = 0;
  for (size_t layer = 0; layer < heights.size(); ++layer) {
    bands.push_back({top, top + heights[layer]});
    double sideways = 0;
    for (const uint32_t id : layers.rows[layer]) {
      const Cell& cell = layers.cells[id];
      for (const Step& step : cell.down) {
        const double other = layers.cells[step.to].x + step.other_offset;
        sideways = std::max(sideways, std::abs(cell.x + step.own_offset - other));
      }
    }
    const bool is_at_border =
        heights[layer] == 0 || layer + 1 == heights.size() || heights[layer + 1] == 0;
    const double gap = (is_at_border ? kBorderGap : kLayerGap) + std::round(sideways / 12);
    top += heights[layer] + std::min(gap, kWidestGap);
  }
  return bands;
}

void Extend(std::vector<Point>& route, Point point) {
  const size_t size = route.size();
  const auto is_in_line = [&](size_t back) {
    return std::abs(route[size - back].x - point.x) < 0.5;
  };
  if (size >= 1 && is_in_line(1) && route.back().y == point.y) return;
  if (size >= 2 && is_in_line(1) && is_in_line(2)) route.pop_back();
  route.push_back(point);
}

void Route(const Layers& layers, const std::vector<Band>& bands, const std::vector<uint32_t>& chain,
           const std::vector<Vertex>& vertices, Arc& arc) {
  std::vector<double> xs;
  xs.reserve(chain.size());
  for (const uint32_t id : chain) xs.push_back(layers.cells[id].x);
  xs.front() += arc.upper.offset;
  xs.back() += arc.lower.offset;
  const Vertex& upper = vertices[arc.upper.vertex];
  const Vertex& lower = vertices[arc.lower.vertex];
  if (arc.lower.may_shift) {
    const double room = std::max(lower.width / 2 - 22, 0.0);
    const double away = xs[xs.size() - 2] - xs.back();
    const bool is_alone = layers.cells[arc.lower.vertex].up.size() == 1;
    const bool goes_straight = std::abs(away) <= (is_alone ? room : std::min(room, 6.0));
    xs.back() += goes_straight ? away : room * away / (std::abs(away) + room + 1);
  }
  const uint32_t first = layers.cells[chain[0]].layer;
  for (size_t i = 0; i < chain.size(); ++i) {
    const Band& band = bands[first + i];
    Extend(arc.route, {xs[i], i == 0 ? upper.corner.y + upper.height : band.top});
    Extend(arc.route, {xs[i], i + 1 == chain.size() ? lower.corner.y : band.bottom});
  }
  arc.first_gap = {(xs[0] + xs[1]) / 2, (bands[first].bottom + bands[first + 1].top) / 2};
}

}  // namespace

void LayOutLayers(Drawing& drawing) {
  Layers layers;
  for (const Vertex& vertex : drawing.vertices) layers.cells.push_back({vertex.width});
  AssignLayers(drawing, layers.cells);
  const std::vector<std::vector<uint32_t>> chains = AddSteps(drawing, layers.cells);
  OrderRows(layers);
  PlaceCells(layers);

  double left = INFINITY;
  for (const Cell& cell : layers.cells) left = std::min(left, cell.x - cell.width / 2);
  for (Cell& cell : layers.cells) {
    cell.x = std::round(cell.x - left);
    drawing.width = std::max(drawing.width, cell.x + cell.width / 2);
  }
  const std::vector<Band> bands = StackBands(layers, drawing.vertices);
  drawing.height = bands.back().bottom;
  for (size_t i = 0; i < drawing.vertices.size(); ++i) {
    Vertex& vertex = drawing.vertices[i];
    const Band& band = bands[layers.cells[i].layer];
    vertex.corner = {layers.cells[i].x - vertex.width / 2,
                     std::floor((band.top + band.bottom - vertex.height) / 2)};
  }
  for (size_t i = 0; i < chains.size(); ++i) {
    Route(layers, bands, chains[i], drawing.vertices, drawing.arcs[i]);
  }
}

}  // namespace loupe::graph
