#pragma once

#include <vector>

#include "features/memory/traced_peak.h"
#include "rpc/json_stream.h"

namespace loupe {

// Writes a JSON object with a member for each device, as `export`, `memory --json` and the library
// give it.
inline void WritePeaks(const std::vector<DevicePeak>& peaks, JsonStream& out) {
  out.Raw("{");
  for (const DevicePeak& peak : peaks) {
    out.Key(peak.device).Raw("{").Key("peak_bytes").Int(peak.bytes);
    out.Key("live_tensors").Array(peak.live, [&out](const LiveTensor& tensor) {
      out.Raw("{").Key("node").Text(tensor.node).Key("output_id").Int(tensor.slot);
      out.Key("bytes").Int(tensor.bytes).Raw("}");
    });
    out.Raw("}");
  }
  out.Raw("}");
}

}  // namespace loupe
