// The messages of event files.
#pragma once

#include <cstdint>
#include <vector>

#include "testing/proto_writer.h"

namespace loupe {

inline Proto EventAt(int64_t step) {
  return Proto().Double(1, 100 + static_cast<double>(step)).Int(2, step);
}

inline Proto VersionEvent(Bytes version) { return EventAt(0).Text(3, version); }
inline Proto StartEvent(int64_t step) { return EventAt(step).Message(7, Proto().Int(1, 1)); }

inline Proto SummaryEvent(int64_t step, const std::vector<Proto>& values) {
  Proto summary;
  for (const Proto& value : values) summary.Message(1, value);
  return EventAt(step).Message(5, summary);
}

inline Proto SimpleValue(Bytes tag, float number) { return Proto().Text(1, tag).Float(2, number); }

inline Proto TensorValue(Bytes tag, const Proto& tensor) {
  return Proto().Text(1, tag).Message(8, tensor);
}

// A SummaryMetadata, which is field 9 of a value.
inline Proto PluginMetadata(Bytes plugin) { return Proto().Message(1, Proto().Text(1, plugin)); }

}  // namespace loupe
