// Turns the numbers in a request into a run's series and points. These functions throw if a number
// is out of range, and the engine then refuses the request.
#pragma once

#include <cstdint>

#include "model/series/run.h"
#include "workspace/scope.h"

namespace loupe {

struct SeriesPoint {
  uint32_t series = 0;
  uint32_t point = 0;
  bool operator==(const SeriesPoint&) const = default;
  LOUPE_FIELDS(SeriesPoint, series, point)
};

inline const Series& SeriesOf(const Scope& scope, uint32_t id) {
  const SeriesTable& table = scope.run().series;
  return table[Scope::Checked(id, table.size(), "series")];
}

// Reads the tensor of a point, which may be pending. The last result is cached, since the viewer
// asks for it again and again.
inline Result<Tensor> SummaryTensor(const Scope& scope, SeriesPoint at) {
  struct Last {
    uint32_t unit;
    uint32_t address;
    SeriesPoint at;
    Tensor tensor;
  };
  const Series& series = SeriesOf(scope, at.series);
  std::optional<Last>& last = scope.workspace.Cached<Last>();
  const bool is_stored = at.point < series.size() && series.Stored(at.point) != nullptr;
  if (is_stored && last && last->unit == scope.unit_id && last->address == scope.address &&
      last->at == at) {
    return last->tensor;
  }
  last.reset();
  Result<Tensor> tensor =
      ReadPoint(scope.run(), series, Scope::Checked(at.point, series.size(), "point"));
  if (tensor) last = {scope.unit_id, scope.address, at, *tensor};
  return tensor;
}

}  // namespace loupe
