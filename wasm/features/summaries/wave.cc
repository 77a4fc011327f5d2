#include "features/summaries/wave.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace loupe {
namespace {

constexpr size_t kFileHeaderBytes = 12;  // "RIFF", a size and "WAVE".
constexpr size_t kChunkHeaderBytes = 8;  // A name and a size.
constexpr size_t kFormatBytes = 16;
constexpr size_t kSubFormatOffset = 24;

constexpr uint16_t kInteger = 1;
constexpr uint16_t kFloat = 3;
constexpr uint16_t kExtensible = 0xFFFE;

Bytes FindChunk(Bytes file, Bytes name) {
  uint64_t at = kFileHeaderBytes;
  while (at + kChunkHeaderBytes <= file.size()) {
    const Bytes rest = file.substr(static_cast<size_t>(at));
    const auto size = Load<uint32_t>(rest.data() + 4);
    if (rest.starts_with(name)) return rest.substr(kChunkHeaderBytes, size);
    at += uint64_t{kChunkHeaderBytes} + size + size % 2;
  }
  return {};
}

double SampleAt(const char* at, size_t width, bool is_float) {
  if (is_float) return Load<float>(at);
  if (width == 1) return (Load<uint8_t>(at) - 128) / 128.0;
  int32_t sample = 0;
  std::memcpy(reinterpret_cast<char*>(&sample) + sizeof(sample) - width, at, width);
  return sample / 2147483648.0;
}

}  // namespace

std::optional<Waveform> ReadWaveform(Bytes file, uint32_t most_columns) {
  const Bytes format = file.starts_with("RIFF") ? FindChunk(file, "fmt ") : Bytes();
  if (format.size() < kFormatBytes) return std::nullopt;
  auto encoding = Load<uint16_t>(format.data());
  if (encoding == kExtensible && format.size() >= kSubFormatOffset + sizeof(encoding)) {
    encoding = Load<uint16_t>(format.data() + kSubFormatOffset);
  }
  Waveform wave{Load<uint32_t>(format.data() + 4), Load<uint16_t>(format.data() + 2)};
  const size_t width = Load<uint16_t>(format.data() + 14) / 8;
  const bool is_float = encoding == kFloat && width == 4;
  const bool is_integer = encoding == kInteger && width >= 1 && width <= 4;
  if ((!is_float && !is_integer) || wave.channels == 0 || wave.sample_rate == 0) {
    return std::nullopt;
  }

  const Bytes samples = FindChunk(file, "data");
  wave.frames = samples.size() / (width * wave.channels);
  const uint64_t columns = std::min<uint64_t>(wave.frames, most_columns);
  uint64_t next = 0;
  for (uint64_t column = 0; column < columns; ++column) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (const uint64_t end = (column + 1) * wave.frames / columns * wave.channels; next < end;
         ++next) {
      const double sample = SampleAt(samples.data() + next * width, width, is_float);
      if (std::isfinite(sample)) {
        low = std::min(low, sample);
        high = std::max(high, sample);
      } else {
        ++wave.non_finite;
      }
    }
    wave.lows.push_back(low <= high ? low : 0);
    wave.highs.push_back(low <= high ? high : 0);
  }
  return wave;
}

}  // namespace loupe
