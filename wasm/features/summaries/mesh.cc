#include "features/summaries/mesh.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "base/text.h"
#include "features/summaries/points.h"
#include "proto/mesh.pb.h"

namespace loupe {
namespace {

constexpr int64_t kMostRows = 20'000'000;

// As the plugin numbers them.
enum class MeshPart { kNone, kVertices, kFaces, kColours };

struct MeshTag {
  MeshPart part = MeshPart::kNone;
  std::string mesh;  // The same for the parts of one mesh.
};

// Writers end the tags differently, as "_FACE" or "_2", so those count only without metadata.
MeshTag MeshTagOf(const Series& series) {
  if (!series.metadata || series.metadata->plugin != "mesh") return {};
  const std::string& tag = series.tag();
  pb::MeshPluginData data;
  if (data.ParseFromString(series.metadata->plugin_content) && data.content_type() >= 1 &&
      data.content_type() <= 3) {
    return {static_cast<MeshPart>(data.content_type()),
            tag.substr(0, tag.rfind('/') + 1) + data.name()};
  }
  const std::string stem = tag.substr(0, tag.rfind('_'));
  if (tag.ends_with("_FACE")) return {MeshPart::kFaces, stem};
  if (tag.ends_with("_COLOR")) return {MeshPart::kColours, stem};
  return {MeshPart::kVertices, tag.ends_with("_VERTEX") ? stem : tag};
}

const Series* CompanionOf(const Run& run, const Series& vertices, MeshPart part) {
  const std::string mesh = MeshTagOf(vertices).mesh;
  for (uint32_t id = 0; id < run.series.size(); ++id) {
    const MeshTag tag = MeshTagOf(run.series[id]);
    if (tag.part == part && tag.mesh == mesh) return &run.series[id];
  }
  return nullptr;
}

using Triple = std::array<double, 3>;

// One member of a [batch, rows, 3] tensor. A batch of one serves every member.
class Rows {
 public:
  Rows() = default;
  Rows(const Tensor& tensor, uint64_t member) : tensor_(tensor) {
    const uint64_t batch = tensor.shape()[0];
    if (batch > 1 ? member >= batch : batch == 0) return;
    size_ = static_cast<uint32_t>(tensor.shape()[1]);
    first_ = (batch > 1 ? member : 0) * size_;
  }

  uint32_t size() const { return size_; }
  Triple operator[](uint32_t row) const {
    Triple triple{};
    tensor_.Widen((first_ + row) * 3, triple);
    return triple;
  }

 private:
  Tensor tensor_;
  uint64_t first_ = 0;
  uint32_t size_ = 0;
};

Result<Tensor> ReadPart(const Run& run, const Series& series, uint32_t point, const char* what) {
  Result<Tensor> tensor = ReadPoint(run, series, point);
  if (!tensor) return tensor;
  const Shape& shape = tensor->shape();
  if (!tensor->info().is_real() || shape.size() != 3 || shape[2] != 3 || shape[1] > kMostRows) {
    return WrongForm(*tensor, std::string(what) + " of shape [batch, n, 3] with n up to " +
                                  WithCommas(kMostRows));
  }
  return tensor;
}

// Where a step is written several times, its parts pair up counting from the last write.
Result<Rows> ReadCompanion(const Run& run, const Series& vertices, uint32_t point, uint64_t member,
                           MeshPart wanted, const char* what) {
  const Series* companion = CompanionOf(run, vertices, wanted);
  if (companion == nullptr) return Rows();
  const int64_t step = vertices.step(point);
  uint32_t later_writes = 0;
  for (uint32_t i = point + 1; i < vertices.size(); ++i) later_writes += vertices.step(i) == step;
  const Series& part = *companion;
  for (uint32_t i = part.size(); i-- > 0;) {
    if (part.step(i) != step || later_writes-- > 0) continue;
    ASSIGN_OR_RETURN(const Tensor tensor, ReadPart(run, part, i, what));
    return Rows(tensor, member);
  }
  return Rows();
}

// Returns which vertices are finite.
std::vector<bool> AddPositions(const Rows& vertices, MeshGeometry& mesh) {
  std::vector<bool> is_finite(vertices.size());
  for (uint32_t i = 0; i < vertices.size(); ++i) {
    const Triple vertex = vertices[i];
    is_finite[i] = std::isfinite(vertex[0]) && std::isfinite(vertex[1]) && std::isfinite(vertex[2]);
    if (!is_finite[i]) {
      ++mesh.bad_vertices;
      continue;
    }
    if (mesh.low.empty()) mesh.low = mesh.high = {vertex.begin(), vertex.end()};
    for (size_t axis = 0; axis < vertex.size(); ++axis) {
      mesh.low[axis] = std::min(mesh.low[axis], vertex[axis]);
      mesh.high[axis] = std::max(mesh.high[axis], vertex[axis]);
    }
  }
  // Halved, so that the widest spread of doubles stays finite.
  const auto from_centre = [&](uint32_t i) {
    Triple offset{};
    if (!is_finite[i]) return offset;
    const Triple vertex = vertices[i];
    for (size_t axis = 0; axis < vertex.size(); ++axis) {
      offset[axis] = vertex[axis] / 2 - (mesh.low[axis] / 4 + mesh.high[axis] / 4);
    }
    return offset;
  };
  double radius = 0;
  for (uint32_t i = 0; i < vertices.size(); ++i) {
    const auto [x, y, z] = from_centre(i);
    radius = std::max(radius, std::hypot(std::hypot(x, y), z));
  }
  for (uint32_t i = 0; i < vertices.size(); ++i) {
    for (const double offset : from_centre(i)) {
      AppendRaw(mesh.positions.bytes, static_cast<float>(radius > 0 ? offset / radius : 0));
    }
  }
  return is_finite;
}

void AddIndices(const Rows& faces, const std::vector<bool>& is_finite, MeshGeometry& mesh) {
  const auto names_vertex = [&](double index) { return index >= 0 && index < mesh.vertices; };
  const auto is_drawn = [&](double index) { return is_finite[static_cast<size_t>(index)]; };
  for (uint32_t i = 0; i < faces.size(); ++i) {
    const Triple face = faces[i];
    if (!std::all_of(face.begin(), face.end(), names_vertex)) {
      ++mesh.bad_faces;
    } else if (std::all_of(face.begin(), face.end(), is_drawn)) {
      ++mesh.faces;
      for (const double index : face) AppendRaw(mesh.indices.bytes, static_cast<uint32_t>(index));
    }
  }
  if (mesh.faces > 0) return;
  for (uint32_t i = 0; i < mesh.vertices; ++i) {
    if (is_finite[i]) AppendRaw(mesh.indices.bytes, i);
  }
}

// Colours run from 0 to 255, but some writers give fractions, which would all be black.
void AddColours(const Rows& colours, MeshGeometry& mesh) {
  mesh.has_bad_colours = colours.size() > 0 && colours.size() != mesh.vertices;
  if (mesh.has_bad_colours) return;
  double brightest = 0;
  for (uint32_t i = 0; i < colours.size(); ++i) {
    for (const double level : colours[i]) brightest = std::max(brightest, level);
  }
  const double scale = brightest <= 1 ? 255 : 1;
  for (uint32_t i = 0; i < colours.size(); ++i) {
    for (const double level : colours[i]) {
      const double clamped = level > 0 ? std::min(level * scale, 255.0) : 0;
      AppendRaw(mesh.colours.bytes, static_cast<uint8_t>(std::lround(clamped)));
    }
  }
}

}  // namespace

bool HoldsVertices(const Series& series) { return MeshTagOf(series).part == MeshPart::kVertices; }

Result<MeshGeometry> ReadMesh(const Run& run, const Series& series, uint32_t point,
                              uint64_t member) {
  const Result<Tensor> tensor = ReadPart(run, series, point, "vertices");
  const uint64_t batch = tensor ? tensor->shape()[0] : 0;
  member = std::min(member, std::max<uint64_t>(batch, 1) - 1);
  const Result<Rows> faces = ReadCompanion(run, series, point, member, MeshPart::kFaces, "faces");
  const Result<Rows> colours =
      ReadCompanion(run, series, point, member, MeshPart::kColours, "colours");
  if (!tensor) return tensor.problem();
  if (!faces) return faces.problem();
  if (!colours) return colours.problem();

  const Rows vertices(*tensor, member);
  MeshGeometry mesh{batch, member, vertices.size()};
  AddIndices(*faces, AddPositions(vertices, mesh), mesh);
  AddColours(*colours, mesh);
  return mesh;
}

}  // namespace loupe
