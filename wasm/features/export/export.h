// Writes a unit as `tensorloupe export --format json` prints it. These functions only queue the
// work: `out` reads from the unit as it is drained. So the unit must outlive `out`, and take no
// more records meanwhile. A value that cannot be read is written as null, and reported to the unit.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "features/export/tensor_json.h"
#include "io/file.h"
#include "rpc/json_stream.h"
#include "workspace/scope.h"

namespace loupe {

// The ids of the series to export, in rising order, or nothing for all of them.
using SeriesChoice = std::optional<std::vector<uint32_t>>;

inline bool IsChosen(const SeriesChoice& choice, uint32_t series) {
  return !choice || std::binary_search(choice->begin(), choice->end(), series);
}

void ExportLog(const Scope& scope, bool purge, const SeriesChoice& choice, JsonStream& out);
void ExportDump(const Scope& scope, JsonStream& out);
void ExportCheckpoint(Unit& unit, const Weights& weights, JsonStream& out);

// Calls `write` with the value of `result`. For a problem it writes null and reports the problem.
// For a pending read it writes nothing and returns false, as JsonStream::ItemWriter requires.
template <typename T, typename Writer>
bool WriteOrNull(Unit& unit, const Result<T>& result, JsonStream& out, Writer write) {
  if (result) {
    write(*result);
    return true;
  }
  if (IsPending(result.problem())) return false;
  if (result.problem().code != "bad_tensor") unit.Report(result.problem());  // Reading did that.
  out.Raw("null");
  return true;
}

}  // namespace loupe
