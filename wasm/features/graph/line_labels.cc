#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "base/text.h"
#include "features/graph/scene.h"

namespace loupe::graph {
namespace {

constexpr double kGapToLine = 5;
constexpr double kLineHeight = 12;
constexpr size_t kMostLabelCharacters = 28;

// The stretches that labels have taken, by line of text.
class Room {
 public:
  bool Take(Point at, double width) {
    const double row = std::floor(at.y / kLineHeight);
    for (const double near : {row - 1, row, row + 1}) {
      const std::map<double, double>& taken = rows_[near];
      const auto next = taken.lower_bound(at.x);  // By their right ends.
      if (next != taken.end() && next->second < at.x + width) return false;
    }
    rows_[row].emplace(at.x + width, at.x);
    return true;
  }

 private:
  std::map<double, std::map<double, double>> rows_;
};

}  // namespace

void LabelLines(const Model& model, Scene& scene, const std::vector<bool>& may_label) {
  std::vector<std::set<std::pair<uint32_t, uint32_t>>> tensors(scene.lines.size());
  for (const auto& [id, line] : scene.carried) {
    const Edge& edge = model.edges()[id];
    if (may_label[line] && !edge.is_control) tensors[line].emplace(edge.from, edge.slot);
  }
  // Of the lines that fan out from one box with the same label, the straightest gets it.
  std::set<std::pair<double, size_t>> by_slant;
  for (size_t i = 0; i < tensors.size(); ++i) {
    const Line& line = scene.lines[i];
    if (!tensors[i].empty()) by_slant.emplace(std::abs(line.label_at.x - line.route[0].x), i);
  }
  std::set<std::tuple<double, double, std::string>> written;
  Room room;
  for (const auto& [slant, i] : by_slant) {
    const auto [node, slot] = *tensors[i].begin();
    const TensorType* type = model.TypeOf(node, static_cast<int32_t>(slot));
    if (tensors[i].size() == 1 && type != nullptr && type->dtype == DType::kResource) continue;
    const std::string label = tensors[i].size() > 1
                                  ? Counted(tensors[i].size(), "tensor")
                                  : Abridged(ShapeText(type), kMostLabelCharacters);
    Line& line = scene.lines[i];
    if (!written.emplace(line.route[0].x, line.route[0].y, label).second) continue;
    line.label_at.x += kGapToLine;
    if (!label.empty() && room.Take(line.label_at, SmallTextWidth(label) + kGapToLine)) {
      line.label = label;
      scene.width = std::max(scene.width, line.label_at.x + SmallTextWidth(label));
    }
  }
}

}  // namespace loupe::graph
