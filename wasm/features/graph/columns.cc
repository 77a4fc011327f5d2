// Joins cells into columns that stay straight, and moves each column towards its neighbours.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>

#include "base/column.h"
#include "features/graph/layers.h"

namespace loupe::graph {
namespace {

constexpr int kRounds = 24;

double GapBetween(const Cell& a, const Cell& b) {
  if (a.width == 0 && b.width == 0) return 12;
  return a.width == 0 || b.width == 0 ? 18 : 22;
}

// The step with which a cell would most like to be in line: the middle one of those that carry the
// picture on. A cell between an even number of equals wants none, and ends up centred.
const Step* FavouriteOf(const std::vector<Cell>& cells, const Cell& cell, bool looks_up) {
  std::multimap<uint32_t, const Step*> equals;
  int best = 0;
  for (const Step& step : looks_up ? cell.up : cell.down) {
    const Cell& other = cells[step.to];
    const bool goes_on = other.width == 0 || !(looks_up ? other.up : other.down).empty();
    const int worth = !goes_on ? 1 : other.is_bend == cell.is_bend ? 3 : 2;
    if (worth > best) equals.clear();
    best = std::max(best, worth);
    if (worth == best) equals.emplace(other.place, &step);
  }
  if (equals.empty() || (equals.size() % 2 == 0 && !cell.is_bend)) return nullptr;
  return std::next(equals.begin(), static_cast<ptrdiff_t>(equals.size() / 2))->second;
}

// A column stands at least, or would like to stand exactly, `distance` right of another.
struct Tie {
  uint32_t other;
  double distance;
};

struct CellColumn {
  std::vector<Tie> lefts;
  std::vector<Tie> rights;
  std::vector<Tie> pulls;
  double x = 0;
};

// Gives each cell's column, and leaves in its `x` the offset within that.
std::vector<uint32_t> Align(Layers& layers, uint32_t& count) {
  std::vector<Cell>& cells = layers.cells;
  std::vector<uint32_t> column_of(cells.size(), kNone);
  for (const std::vector<uint32_t>& row : layers.rows) {
    std::map<uint32_t, uint32_t> joined;  // Places, from this row to the one above. None cross.
    for (const bool takes_bends : {true, false}) {
      for (const uint32_t id : row) {
        Cell& cell = cells[id];
        const Step* step = cell.is_bend == takes_bends ? FavouriteOf(cells, cell, true) : nullptr;
        if (step == nullptr) continue;
        const Cell& upper = cells[step->to];
        const Step* answer = FavouriteOf(cells, upper, false);
        if (answer == nullptr || answer->to != id) continue;
        const auto next = joined.upper_bound(cell.place);
        if (next != joined.end() && next->second <= upper.place) continue;
        if (next != joined.begin() && std::prev(next)->second >= upper.place) continue;
        joined.emplace(cell.place, upper.place);
        column_of[id] = column_of[step->to];
        cell.x = upper.x + step->other_offset - step->own_offset;
      }
    }
    for (const uint32_t id : row) {
      if (column_of[id] == kNone) column_of[id] = count++;
    }
  }
  return column_of;
}

std::vector<uint32_t> LeftToRight(const std::vector<CellColumn>& columns) {
  std::vector<uint32_t> order;
  std::vector<size_t> waits;
  for (const CellColumn& column : columns) {
    if (column.lefts.empty()) order.push_back(waits.size());
    waits.push_back(column.lefts.size());
  }
  for (size_t i = 0; i < order.size(); ++i) {
    for (const Tie& tie : columns[order[i]].rights) {
      if (--waits[tie.other] == 0) order.push_back(tie.other);
    }
  }
  return order;
}

// Pushing all to the right makes room, and so does pushing all to the left. So does their mean.
void MakeRoom(std::vector<CellColumn>& columns, const std::vector<uint32_t>& order) {
  std::vector<double> right(columns.size());
  std::vector<double> left(columns.size());
  for (size_t i = 0; i < order.size(); ++i) {
    const uint32_t a = order[i];
    right[a] = columns[a].x;
    for (const Tie& tie : columns[a].lefts) {
      right[a] = std::max(right[a], right[tie.other] + tie.distance);
    }
    const uint32_t b = order[order.size() - 1 - i];
    left[b] = columns[b].x;
    for (const Tie& tie : columns[b].rights) {
      left[b] = std::min(left[b], left[tie.other] - tie.distance);
    }
  }
  for (size_t i = 0; i < columns.size(); ++i) columns[i].x = (left[i] + right[i]) / 2;
}

void Pull(std::vector<CellColumn>& columns, bool keeps_room) {
  for (CellColumn& column : columns) {
    if (column.pulls.empty()) continue;
    double sum = 0;
    for (const Tie& tie : column.pulls) sum += columns[tie.other].x + tie.distance;
    const double wish = sum / static_cast<double>(column.pulls.size());
    column.x = keeps_room ? wish : (column.x + wish) / 2;
    if (!keeps_room) continue;
    for (const Tie& tie : column.lefts) {
      column.x = std::max(column.x, columns[tie.other].x + tie.distance);
    }
    for (const Tie& tie : column.rights) {
      column.x = std::min(column.x, columns[tie.other].x - tie.distance);
    }
  }
}

}  // namespace

void PlaceCells(Layers& layers) {
  std::vector<Cell>& cells = layers.cells;
  uint32_t count = 0;
  const std::vector<uint32_t> column_of = Align(layers, count);
  std::vector<CellColumn> columns(count);
  for (uint32_t id = 0; id < cells.size(); ++id) {
    const Cell& cell = cells[id];
    const uint32_t own = column_of[id];
    for (const Step& step : cell.up) {
      const uint32_t other = column_of[step.to];
      if (other == own) continue;
      const double distance = cells[step.to].x + step.other_offset - cell.x - step.own_offset;
      columns[own].pulls.push_back({other, distance});
      columns[other].pulls.push_back({own, -distance});
    }
    if (cell.place == 0) continue;
    const uint32_t left_id = layers.rows[cell.layer][cell.place - 1];
    const Cell& left = cells[left_id];
    const double distance =
        left.x - cell.x + (left.width + cell.width) / 2 + GapBetween(left, cell);
    columns[own].lefts.push_back({column_of[left_id], distance});
    columns[column_of[left_id]].rights.push_back({own, distance});
  }
  const std::vector<uint32_t> order = LeftToRight(columns);
  MakeRoom(columns, order);
  for (int round = 0; round < kRounds; ++round) {
    Pull(columns, false);
    MakeRoom(columns, order);
  }
  for (int round = 0; round < kRounds; ++round) Pull(columns, true);
  for (uint32_t id = 0; id < cells.size(); ++id) cells[id].x += columns[column_of[id]].x;
}

}  // namespace loupe::graph
