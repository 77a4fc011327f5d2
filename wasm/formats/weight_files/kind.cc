#include "formats/weight_files/kind.h"

#include <algorithm>

#include "base/download_mark.h"
#include "formats/archive/zip_header.h"

namespace loupe {
namespace {

// torch.save puts data.pkl first. TorchScript does not, and nor need someone who zips it again.
bool IsPyTorchMember(Bytes name) {
  const size_t slash = name.find('/');
  if (slash == Bytes::npos) return false;
  name.remove_prefix(slash + 1);
  if (name.starts_with("data/")) {
    return name.size() > 5 && name.find_first_not_of("0123456789", 5) == Bytes::npos;
  }
  for (const Bytes known : {"data.pkl", "constants.pkl", "byteorder", "version", ".format_version",
                            ".storage_alignment", ".data/serialization_id"}) {
    if (name == known) return true;
  }
  return name.starts_with("code/__torch__");
}

std::optional<WeightFileKind> KindOfZip(Bytes path, Bytes head) {
  std::optional<WeightFileKind> kind;
  const auto note = [&kind](WeightFileKind met) { kind = std::min(kind.value_or(met), met); };
  for (size_t at = 0; at != Bytes::npos; at = head.find(kLocalSignature, at + 1)) {
    const uint32_t size = LocalHeaderBytes(head.substr(at));
    if (size == 0 || size > head.size() - at) continue;
    const std::string name = ParseLocalHeader(head.substr(at, size), 0).name;
    if (IsPyTorchMember(name)) note(WeightFileKind::kPyTorch);
    if (name == "model.weights.h5") note(WeightFileKind::kKeras);
    if (name.ends_with(".npy")) note(WeightFileKind::kNumPy);
  }
  // The weights come after the model's description, which is long.
  if (!kind &&
      (WeightEndingOf(path) == ".keras" || head.find("\"keras_version\"") != Bytes::npos)) {
    return WeightFileKind::kKeras;
  }
  return kind;
}

}  // namespace

std::optional<uint32_t> SafetensorsHeaderSize(Bytes head) {
  if (head.size() <= kSafetensorsPrefixBytes || head[kSafetensorsPrefixBytes] != '{') {
    return std::nullopt;
  }
  const auto length = Load<uint64_t>(head.data());
  if (length < 2 || length > kMaxSafetensorsHeaderBytes) return std::nullopt;
  return static_cast<uint32_t>(kSafetensorsPrefixBytes + length);
}

bool IsLegacyPyTorch(Bytes head) {
  constexpr Bytes kMagicNumber = "\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19";
  return head.starts_with('\x80') && head.substr(0, 23).find(kMagicNumber) != Bytes::npos;
}

std::optional<WeightFileKind> KindOfWeightFile(Bytes path, Bytes head) {
  if (head.starts_with(kLocalSignature)) return KindOfZip(path, head);
  if (head.starts_with(kHdf5Signature)) return WeightFileKind::kKeras;
  if (IsLegacyPyTorch(head)) return WeightFileKind::kPyTorch;
  if (SafetensorsHeaderSize(head)) return WeightFileKind::kSafetensors;
  return std::nullopt;
}

Bytes WeightEndingOf(Bytes path) {
  const std::string plain = WithoutDownloadMark(path.substr(path.rfind('/') + 1));
  for (const Bytes ending :
       {".safetensors", ".pt", ".pth", ".ckpt", ".bin", ".tar", ".keras", ".h5", ".hdf5", ".npz"}) {
    if (plain.ends_with(ending)) return ending;
  }
  return {};
}

}  // namespace loupe
