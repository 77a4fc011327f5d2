// From the payloads of the two frequent records of a dump to the views that the model takes.
#pragma once

#include "model/dump/records.h"

namespace loupe {

// These scan in place, without allocating for a record that was used before, and return false
// for anything that real writers do not produce.
bool ScanRecord(Bytes payload, TraceRecord& record);
bool ScanRecord(Bytes payload, ExecutionRecord& record);

// These use protobuf-lite, and return false if the payload is not such a record.
bool ParseRecord(Bytes payload, TraceRecord& record);
bool ParseRecord(Bytes payload, ExecutionRecord& record);

template <typename Record>
bool DecodeRecord(Bytes payload, Record& record) {
  return ScanRecord(payload, record) || ParseRecord(payload, record);
}

}  // namespace loupe
