// Reduces crossings by sweeps that sort each row by the mean place of its neighbours.
#include <algorithm>
#include <utility>

#include "features/graph/layers.h"

#include "base/sort.h"

namespace loupe::graph {
namespace {

constexpr int kSweeps = 12;

// Steps that meet one cell at different offsets can cross too, so a place has several slots.
constexpr uint32_t kSlots = 32;

uint32_t SlotOf(const Cell& cell, double offset) {
  const double share = std::clamp(0.5 + offset / (cell.width + 1), 0.0, 0.99);
  return cell.place * kSlots + static_cast<uint32_t>(share * kSlots);
}

// Depth first, which leaves a tree without crossings.
void FillRows(Layers& layers) {
  std::vector<bool> is_placed(layers.cells.size());
  std::vector<uint32_t> stack;
  for (uint32_t start = 0; start < layers.cells.size(); ++start) {
    stack.push_back(start);
    while (!stack.empty()) {
      const uint32_t id = stack.back();
      stack.pop_back();
      if (is_placed[id]) continue;
      is_placed[id] = true;
      Cell& cell = layers.cells[id];
      if (cell.layer >= layers.rows.size()) layers.rows.resize(cell.layer + 1);
      cell.place = layers.rows[cell.layer].size();
      layers.rows[cell.layer].push_back(id);
      for (size_t i = cell.down.size(); i-- > 0;) stack.push_back(cell.down[i].to);
    }
  }
}

// Cells without a neighbour on that side keep their places.
void SortRow(std::vector<Cell>& cells, std::vector<uint32_t>& row, bool looks_up, bool flips_ties) {
  std::vector<std::pair<uint64_t, uint32_t>> keyed;
  std::vector<uint32_t> places;
  for (const uint32_t id : row) {
    const std::vector<Step>& steps = looks_up ? cells[id].up : cells[id].down;
    if (steps.empty()) continue;
    uint64_t sum = 0;
    for (const Step& step : steps) sum += SlotOf(cells[step.to], step.other_offset);
    const uint64_t tie = flips_ties ? row.size() - cells[id].place : cells[id].place;
    keyed.emplace_back(sum * kSlots / steps.size() * (row.size() + 1) + tie, id);
    places.push_back(cells[id].place);
  }
  Sort(keyed);
  for (size_t i = 0; i < keyed.size(); ++i) {
    row[places[i]] = keyed[i].second;
    cells[keyed[i].second].place = places[i];
  }
}

// Counts inversions with a Fenwick tree.
uint64_t CountCrossings(const Layers& layers) {
  uint64_t crossings = 0;
  std::vector<std::pair<uint64_t, uint32_t>> ends;
  std::vector<uint32_t> tree;
  for (size_t layer = 0; layer + 1 < layers.rows.size(); ++layer) {
    ends.clear();
    for (const uint32_t id : layers.rows[layer]) {
      for (const Step& step : layers.cells[id].down) {
        ends.emplace_back(SlotOf(layers.cells[id], step.own_offset),
                          SlotOf(layers.cells[step.to], step.other_offset));
      }
    }
    Sort(ends);
    tree.assign(layers.rows[layer + 1].size() * kSlots + 1, 0);
    for (size_t seen = 0; seen < ends.size(); ++seen) {
      crossings += seen;
      for (size_t i = ends[seen].second + 1; i > 0; i &= i - 1) crossings -= tree[i];
      for (size_t i = ends[seen].second + 1; i < tree.size(); i += i & (~i + 1)) ++tree[i];
    }
  }
  return crossings;
}

}  // namespace

void OrderRows(Layers& layers) {
  FillRows(layers);
  std::vector<std::vector<uint32_t>> best = layers.rows;
  uint64_t fewest = CountCrossings(layers);
  const size_t count = layers.rows.size();
  for (int sweep = 0; sweep < kSweeps && fewest > 0; ++sweep) {
    const bool goes_down = sweep % 2 == 0;
    for (size_t i = 1; i < count; ++i) {
      SortRow(layers.cells, layers.rows[goes_down ? i : count - 1 - i], goes_down, sweep % 6 == 4);
    }
    if (const uint64_t crossings = CountCrossings(layers); crossings < fewest) {
      fewest = crossings;
      best = layers.rows;
    }
  }
  layers.rows = std::move(best);
  for (const std::vector<uint32_t>& row : layers.rows) {
    for (uint32_t place = 0; place < row.size(); ++place) layers.cells[row[place]].place = place;
  }
}

}  // namespace loupe::graph
