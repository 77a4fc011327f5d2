// Decodes the two frequent records of a dump, traces and executions. Call DecodeRecord(). Its
// result may point into `payload`, which must then outlive it.
#pragma once

#include "model/dump/records.h"

namespace loupe {

// The fast path. These scan in place, and do not allocate if `record` is reused. They return false
// for anything that real writers do not produce, which is no sign of damage.
bool ScanRecord(Bytes payload, TraceRecord& record);
bool ScanRecord(Bytes payload, ExecutionRecord& record);

// The general path, through protobuf-lite. These return false if the payload is not such a record.
bool ParseRecord(Bytes payload, TraceRecord& record);
bool ParseRecord(Bytes payload, ExecutionRecord& record);

template <typename Record>
bool DecodeRecord(Bytes payload, Record& record) {
  return ScanRecord(payload, record) || ParseRecord(payload, record);
}

}  // namespace loupe
