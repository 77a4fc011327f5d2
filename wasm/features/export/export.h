// A unit in the shape that `tensorloupe export --format json` prints. The stream reads from the
// unit as it is drained, so the unit must outlive it and take no more records meanwhile. What
// cannot be read again is written as null and reported to the unit.
#pragma once

#include "features/export/tensor_json.h"
#include "io/file.h"
#include "rpc/json_stream.h"
#include "workspace/scope.h"

namespace loupe {

void ExportRun(Unit& unit, bool purge, JsonStream& out);
void ExportDump(const Scope& scope, JsonStream& out);
void ExportCheckpoint(Unit& unit, const Weights& weights, JsonStream& out);

// Writes the value with `write`, or null. Returns false if its bytes have yet to arrive.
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
