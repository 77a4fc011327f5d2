#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/diagnostics.h"
#include "formats/tfdbg/file_set.h"
#include "formats/tfdbg/tf_dump.h"
#include "formats/tfdbg/trace_template.h"

namespace loupe {

// Adds the records of a dump's files to `dump`, whose `files` must already list them. A record that
// refers to one not yet read is kept, and resolves when that arrives. One that cannot be decoded is
// reported to `diagnostics` and skipped. Borrows both arguments.
class DumpReader final : public RecordSink {
 public:
  DumpReader(Dump& dump, Diagnostics& diagnostics) : dump_(dump), diagnostics_(diagnostics) {}

  void OnRecord(Bytes payload, const RecordPlace& place) override;
  size_t TakeExpected(Bytes data, uint64_t offset, uint32_t file) override;

 private:
  // Each returns false if the payload is not of its kind.
  bool AddTrace(Bytes payload, const RecordPlace& place);
  bool AddExecution(Bytes payload, const RecordPlace& place);
  bool AddOther(Bytes payload, const RecordPlace& place);

  // Reports what cannot be read.
  std::optional<Health> HealthOf(DebugMode mode, Bytes tensor, const RecordPlace& place);

  Dump& dump_;
  Diagnostics& diagnostics_;
  uint32_t file_ = kNone;
  std::optional<DumpFile> file_kind_;
  TraceRecord trace_;
  std::vector<TraceTemplate> templates_;  // By site.
  ExecutionRecord execution_;
  std::vector<Health> healths_;
  std::map<int64_t, uint32_t> executions_by_output_;  // Only those that a gradient may name.
};

// Reads the first record of a .metadata file from the file's first bytes. Returns nullopt if they
// hold no such record.
std::optional<DumpMetadata> PeekDumpMetadata(Bytes head);

}  // namespace loupe
