#include "features/graph/scene.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "base/text.h"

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

// Writes shapes beside the lines, where there is room. `may_label` is indexed by line.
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

constexpr double kBoxHeight = 36;
constexpr double kGroupHeight = 42;
constexpr double kHeaderHeight = 30;
constexpr double kPadding = 14;
constexpr size_t kMostGates = 48;

// The edges that leave one box, in one direction, and are all of data or all of control.
struct Net {
  uint32_t box;
  bool goes_up;
  bool is_control;

  uint32_t id() const { return box * 4 + (goes_up ? 2 : 0) + (is_control ? 1 : 0); }
};

// What an open group holds. Its first vertices are its children, by rank; the others are gates.
struct Frame {
  Drawing drawing;
  std::map<uint32_t, uint32_t> gates;  // Vertices, by net.
  struct Wire {
    uint32_t line;
    Net net;
  };
  std::vector<Wire> wires;  // By arc.
  Point inset;              // Of the drawing.
};

class SceneBuilder {
 public:
  SceneBuilder(const Model& model, const Hierarchy& hierarchy)
      : model_(model), hierarchy_(hierarchy) {}

  Scene Build(const std::vector<bool>& is_open) {
    AddBoxes(is_open);
    for (uint32_t edge = 0; edge < model_.edges().size(); ++edge) AddEdge(edge);
    for (size_t i = open_.size(); i-- > 0;) Measure(open_[i]);
    for (const uint32_t group : open_) Place(group);
    LabelLines(model_, scene_, may_label_);
    return std::move(scene_);
  }

 private:
  const Item& item(uint32_t id) const { return hierarchy_.items[id]; }
  Box& box(uint32_t id) { return scene_.boxes[scene_.box_of[id]]; }

  void AddBoxes(const std::vector<bool>& is_open) {
    scene_.box_of.assign(hierarchy_.items.size(), kNone);
    for (const uint32_t id : hierarchy_.top_down) {
      const uint32_t parent = item(id).parent;
      if (id != kRoot && !frames_.contains(parent)) {
        scene_.box_of[id] = scene_.box_of[parent];
        continue;
      }
      const bool opens = id == kRoot || (item(id).is_group() && is_open[id]);
      if (opens) {
        open_.push_back(id);
        frames_[id].drawing.vertices.resize(item(id).children.size());
      }
      if (id == kRoot) continue;
      scene_.box_of[id] = scene_.boxes.size();
      const Caption caption = CaptionOf(model_, hierarchy_, item(id));
      const double height = item(id).is_group() ? kGroupHeight : kBoxHeight;
      scene_.boxes.push_back({id, opens, caption, {}, caption.width(), height});
    }
  }

  bool HasRoom(uint32_t from, uint32_t outermost, Net net) {
    for (uint32_t id = from; id != outermost; id = item(id).parent) {
      const auto& gates = frames_[item(id).parent].gates;
      if (gates.size() >= kMostGates && !gates.contains(net.id())) return false;
    }
    return true;
  }

  void AddEdge(uint32_t id) {
    const Edge& edge = model_.edges()[id];
    if (!hierarchy_.IsDrawn(edge)) return;
    const uint32_t from = box(hierarchy_.item_of[edge.from]).item;
    const uint32_t to = box(hierarchy_.item_of[edge.to]).item;
    if (from == to) return;
    const auto [outer_from, outer_to] = hierarchy_.Siblings(from, to);
    const Net net{scene_.box_of[from], item(outer_from).rank > item(outer_to).rank,
                  edge.is_control};
    const std::vector<uint32_t>& cut = item(outer_from).cut;
    if (std::binary_search(cut.begin(), cut.end(), outer_to) || !HasRoom(from, outer_from, net) ||
        !HasRoom(to, outer_to, net)) {
      return scene_.left_out.push_back(id);
    }
    for (uint32_t at = from; at != outer_from; at = item(at).parent) AddWire(id, net, at, kNone);
    may_label_[AddWire(id, net, outer_from, outer_to)] = true;
    for (uint32_t at = to; at != outer_to; at = item(at).parent) AddWire(id, net, kNone, at);
  }

  // Between two siblings, or between one and the gate in their frame. Returns its line.
  uint32_t AddWire(uint32_t edge, Net net, uint32_t from, uint32_t to) {
    const uint32_t group = item(from == kNone ? to : from).parent;
    const auto [entry, is_new] =
        lines_.emplace(std::array{net.id(), group, to}, scene_.lines.size());
    scene_.carried.emplace_back(edge, entry->second);
    if (!is_new) return entry->second;
    Frame& frame = frames_[group];
    const auto end_at = [&](uint32_t id, Pin pin) -> ArcEnd {
      if (id != kNone) return {item(id).rank};
      const auto [gate, is_first] = frame.gates.emplace(net.id(), frame.drawing.vertices.size());
      if (is_first) frame.drawing.vertices.push_back({.pin = pin});
      return {gate->second};
    };
    frame.drawing.arcs.push_back({end_at(net.goes_up ? to : from, Pin::kTop),
                                  end_at(net.goes_up ? from : to, Pin::kBottom), net.id()});
    frame.wires.push_back({entry->second, net});
    scene_.lines.push_back(
        {.is_control = net.is_control, .has_arrow = to != kNone && !box(to).is_open});
    may_label_.push_back(false);
    return entry->second;
  }

  void Attach(const Item& group, Net net, ArcEnd& end) {
    if (end.vertex >= group.children.size()) return;
    const uint32_t child = group.children[end.vertex];
    if (!box(child).is_open) {
      end.offset = (net.is_control ? 12 : 0) - (net.goes_up ? 20 : 0);
      return;
    }
    const Frame& inner = frames_[child];
    const double x = inner.inset.x + inner.drawing.vertices[inner.gates.at(net.id())].corner.x;
    end = {end.vertex, x - box(child).width / 2, false};
  }

  void Measure(uint32_t id) {
    const Item& group = item(id);
    Frame& frame = frames_[id];
    Drawing& drawing = frame.drawing;
    for (const uint32_t child : group.children) {
      drawing.vertices[item(child).rank] = {box(child).width, box(child).height, Pin::kFree,
                                            item(child).is_aside};
    }
    for (size_t i = 0; i < drawing.arcs.size(); ++i) {
      Attach(group, frame.wires[i].net, drawing.arcs[i].upper);
      Attach(group, frame.wires[i].net, drawing.arcs[i].lower);
    }
    LayOut(drawing);
    if (id == kRoot) {
      scene_.width = drawing.width;
      scene_.height = drawing.height;
      return;
    }
    Box& own = box(id);
    own.width = std::max(2 * std::ceil(drawing.width / 2 + kPadding), own.caption.line_width());
    own.height = kHeaderHeight + drawing.height + kPadding;
    frame.inset = {(own.width - drawing.width) / 2, kHeaderHeight};
  }

  void Place(uint32_t id) {
    const Frame& frame = frames_[id];
    const Point corner = id == kRoot ? Point{} : box(id).corner;
    const auto placed = [&](Point point) -> Point {
      return {corner.x + frame.inset.x + point.x, corner.y + frame.inset.y + point.y};
    };
    const std::vector<Vertex>& vertices = frame.drawing.vertices;
    for (const uint32_t child : item(id).children) {
      box(child).corner = placed(vertices[item(child).rank].corner);
    }
    for (size_t i = 0; i < frame.wires.size(); ++i) {
      const Arc& arc = frame.drawing.arcs[i];
      Line& line = scene_.lines[frame.wires[i].line];
      std::vector<Point>& route = line.route;
      for (const Point point : arc.route) route.push_back(placed(point));
      if (vertices[arc.upper.vertex].pin == Pin::kTop) {
        route.insert(route.begin(), {route.front().x, corner.y});
      }
      if (vertices[arc.lower.vertex].pin == Pin::kBottom) {
        route.push_back({route.back().x, corner.y + box(id).height});
      }
      if (frame.wires[i].net.goes_up) std::reverse(route.begin(), route.end());
      line.label_at = placed(arc.first_gap);
    }
  }

  const Model& model_;
  const Hierarchy& hierarchy_;
  Scene scene_;
  std::vector<uint32_t> open_;  // Outer ones first.
  std::map<uint32_t, Frame> frames_;
  std::map<std::array<uint32_t, 3>, uint32_t> lines_;
  std::vector<bool> may_label_;
};

}  // namespace

Scene SceneOf(const Model& model, const Hierarchy& hierarchy, const std::vector<bool>& is_open) {
  return SceneBuilder(model, hierarchy).Build(is_open);
}

}  // namespace loupe::graph
