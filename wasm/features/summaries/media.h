// The encoded files inside image and audio summaries.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "base/result.h"
#include "features/summaries/wave.h"
#include "model/tensor/tensor.h"

namespace loupe {

struct MediaFile {
  std::string type;  // As in "image/png", judged by the content. Empty if it is of no known type.
  std::string extension;
  Uint8Array content;
  std::optional<Waveform> waveform;
  LOUPE_FIELDS(MediaFile, type, extension, content, waveform)
};

struct MediaBatch {
  uint64_t total = 0;
  uint64_t first = 0;  // As asked for, or the start of the last page if that is past the end.
  std::vector<MediaFile> files;
  LOUPE_FIELDS(MediaBatch, total, first, files)
};

// These copy up to `count` files, and 64 at most, from position `first` of a summary's tensor. They
// fail with "bad_summary" if the tensor is not in the form that its plugin writes.
Result<MediaBatch> ReadImages(const Tensor& tensor, uint64_t first, uint32_t count);
Result<MediaBatch> ReadClips(const Tensor& tensor, uint64_t first, uint32_t count);

}  // namespace loupe
