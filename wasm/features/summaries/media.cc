#include "features/summaries/media.h"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "features/summaries/points.h"

namespace loupe {
namespace {

constexpr uint32_t kMostFiles = 64;
constexpr uint32_t kWaveformColumns = 400;
constexpr size_t kSvgPrologueBytes = 1024;

struct Signature {
  size_t offset;
  Bytes magic;
  std::string_view type;
  std::string_view extension;
};

constexpr std::array<Signature, 6> kImageSignatures = {{
    {0, "\x89PNG", "image/png", "png"},
    {0, "\xFF\xD8\xFF", "image/jpeg", "jpg"},
    {0, "GIF8", "image/gif", "gif"},
    {8, "WEBP", "image/webp", "webp"},
    {4, "ftypavif", "image/avif", "avif"},
    {0, "BM", "image/bmp", "bmp"},
}};

constexpr std::array<Signature, 7> kAudioSignatures = {{
    {8, "WAVE", "audio/wav", "wav"},
    {0, "OggS", "audio/ogg", "ogg"},
    {0, "fLaC", "audio/flac", "flac"},
    {0, "ID3", "audio/mpeg", "mp3"},
    {0, "\xFF\xFB", "audio/mpeg", "mp3"},
    {0, "\xFF\xF3", "audio/mpeg", "mp3"},
    {4, "ftyp", "audio/mp4", "m4a"},
}};

MediaFile Identify(Bytes content, std::span<const Signature> signatures) {
  for (const auto& [offset, magic, type, extension] : signatures) {
    if (content.size() >= offset && content.substr(offset).starts_with(magic)) {
      return {std::string(type), std::string(extension), {std::string(content)}};
    }
  }
  return {"", "bin", {std::string(content)}};
}

MediaFile ImageFile(Bytes content) {
  MediaFile file = Identify(content, kImageSignatures);
  if (file.type.empty() && content.substr(0, kSvgPrologueBytes).find("<svg") != Bytes::npos) {
    file.type = "image/svg+xml";
    file.extension = "svg";
  }
  return file;
}

MediaFile AudioFile(Bytes content) {
  MediaFile file = Identify(content, kAudioSignatures);
  file.waveform = ReadWaveform(content, kWaveformColumns);
  return file;
}

template <typename FileAt>
MediaBatch PageOf(uint64_t total, uint64_t first, uint32_t count, FileAt file_at) {
  count = std::clamp(count, 1U, kMostFiles);
  MediaBatch batch{total,
                   first < total ? first : (std::max<uint64_t>(total, 1) - 1) / count * count};
  for (uint64_t i = batch.first; i < total && batch.files.size() < count; ++i) {
    batch.files.push_back(file_at(i));
  }
  return batch;
}

}  // namespace

Result<MediaBatch> ReadImages(const Tensor& tensor, uint64_t first, uint32_t count) {
  constexpr uint64_t kSizeElements = 2;
  if (tensor.dtype() != DType::kString || tensor.shape().size() != 1 ||
      tensor.size() < kSizeElements) {
    return WrongForm(tensor, "a list of a width, a height and encoded images");
  }
  return PageOf(tensor.size() - kSizeElements, first, count,
                [&](uint64_t i) { return ImageFile(tensor.Element(kSizeElements + i)); });
}

Result<MediaBatch> ReadClips(const Tensor& tensor, uint64_t first, uint32_t count) {
  const Shape& shape = tensor.shape();
  const bool has_labels = shape.size() == 2 && shape[1] == 2;
  if (tensor.dtype() != DType::kString || (shape.size() > 1 && !has_labels)) {
    return WrongForm(tensor, "a list of encoded clips");
  }
  const uint64_t stride = has_labels ? 2 : 1;
  return PageOf(tensor.size() / stride, first, count,
                [&](uint64_t i) { return AudioFile(tensor.Element(i * stride)); });
}

}  // namespace loupe
