// Puts a mesh together from the tags of its parts: its vertices, faces and colours.
#pragma once

#include <cstdint>
#include <vector>

#include "base/reflect.h"
#include "base/result.h"
#include "model/series/run.h"

namespace loupe {

// One member of a batch, ready for a graphics card.
struct MeshGeometry {
  uint64_t batch = 0;   // How many members there are.
  uint64_t member = 0;  // As asked for, or the last.
  uint32_t vertices = 0;
  uint32_t faces = 0;            // 0 for a point cloud.
  uint32_t bad_vertices = 0;     // Not finite. They, and the faces that use them, are left out.
  uint32_t bad_faces = 0;        // Those that name no vertex.
  bool has_bad_colours = false;  // They do not fit the vertices, and are left out.
  std::vector<double> low;       // The corners of the box around the finite vertices.
  std::vector<double> high;
  Uint8Array positions;  // Three float32 for each vertex, scaled to fill the unit sphere.
  Uint8Array colours;    // Three bytes for each vertex, or none.
  Uint8Array indices;    // uint32: three for each face, or in a point cloud one for each point.
  LOUPE_FIELDS(MeshGeometry, batch, member, vertices, faces, bad_vertices, bad_faces,
               has_bad_colours, low, high, positions, colours, indices)
};

// Whether it is the part that stands for a whole mesh.
bool HoldsVertices(const Series& series);

// `series` holds the vertices. Faces and colours are those that were logged with that point. May be
// pending, and fails with "bad_summary" if a part is not of shape [batch, n, 3].
Result<MeshGeometry> ReadMesh(const Run& run, const Series& series, uint32_t point,
                              uint64_t member);

}  // namespace loupe
