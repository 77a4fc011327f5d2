// Reduces a WAV file to the picture of its waveform.
#pragma once

#include <cstdint>
#include <optional>

#include "base/bytes.h"
#include "base/reflect.h"

namespace loupe {

struct Waveform {
  uint32_t sample_rate = 0;
  uint32_t channels = 0;
  uint64_t frames = 0;
  uint64_t non_finite = 0;  // How many samples are NaN or infinite.
  // For each column, the least and the greatest sample of any channel. Full scale is 1.
  Float64Array lows;
  Float64Array highs;
  LOUPE_FIELDS(Waveform, sample_rate, channels, frames, non_finite, lows, highs)
};

// Absent unless `file` is a WAV file of plain integer or float32 samples. One that is cut short
// gives the frames that it has.
std::optional<Waveform> ReadWaveform(Bytes file, uint32_t most_columns);

}  // namespace loupe
