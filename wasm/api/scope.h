#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <utility>

#include "api/json_stream.h"
#include "debug/selection.h"
#include "plugins/digest_cache.h"
#include "plugins/points.h"
#include "workspace/workspace.h"

namespace loupe {

struct SeriesPoint {
  uint32_t series = 0;
  uint32_t point = 0;
  bool operator==(const SeriesPoint&) const = default;
  LOUPE_FIELDS(SeriesPoint, series, point)
};

// What the queries keep for the next one. Each entry is for one unit at a time.
struct Memo {
  template <typename Key, typename T>
  struct Entry {
    uint32_t unit;
    Key key;
    T value;
  };

  std::optional<Entry<uint64_t, Selection>> selection;  // By the dump's record count.
  std::optional<Entry<Value, Tensor>> tensor;
  std::optional<Entry<bool, JsonStream>> export_stream;  // By whether it purges.
  std::optional<Entry<SeriesPoint, Tensor>> summary_tensor;
  DigestCache histograms;
};

// What one query works on. A request that names something that does not exist is a mistake of
// the caller, not of a file, so these throw, and the engine refuses the request.
struct Scope {
  Workspace& workspace;
  Memo& memo;
  uint32_t unit_id;

  Unit& unit() const { return Required(workspace.Find(unit_id), "unit"); }
  const Run& run() const { return Required(unit().run(), "run"); }
  const Dump& dump() const { return Required(unit().dump(), "dump"); }

  const Series& series(uint32_t id) const {
    return run().series[Checked(id, run().series.size(), "series")];
  }

  const DataFlow& flow() const {
    dump();
    return unit().flow();
  }

  static uint32_t Checked(uint32_t index, size_t count, const char* what) {
    if (index >= count) throw std::out_of_range(std::string("no such ") + what);
    return index;
  }

  Value Checked(Value value) const {
    Checked(value.index, SizeOf(dump(), value.list), "record");
    return value.is_trace() ? TraceValue(value.index) : value;
  }

 private:
  template <typename T>
  static T& Required(T* pointer, const char* what) {
    if (pointer == nullptr) throw std::out_of_range(std::string("no such ") + what);
    return *pointer;
  }
};

// The tensor that a dump stores for a value. The last one is kept, since a viewer asks again
// and again.
inline Result<Tensor> StoredTensor(const Scope& scope, Value value) {
  auto& memo = scope.memo.tensor;
  if (memo && memo->unit == scope.unit_id && memo->key == value) return memo->value;
  memo.reset();
  Result<Tensor> tensor = value.is_trace()
                              ? ReadTraceTensor(scope.dump(), value.index)
                              : ReadExecutionTensor(scope.dump(), value.index, value.position);
  if (tensor) memo = {scope.unit_id, value, *tensor};
  return tensor;
}

// The tensor of a point of a run, which is kept in the same way.
inline Result<Tensor> SummaryTensor(const Scope& scope, SeriesPoint at) {
  const Series& series = scope.series(at.series);
  auto& memo = scope.memo.summary_tensor;
  if (memo && memo->unit == scope.unit_id && memo->key == at) return memo->value;
  memo.reset();
  Result<Tensor> tensor =
      ReadPoint(scope.run(), series, Scope::Checked(at.point, series.size(), "point"));
  if (tensor) memo = {scope.unit_id, at, *tensor};
  return tensor;
}

}  // namespace loupe
