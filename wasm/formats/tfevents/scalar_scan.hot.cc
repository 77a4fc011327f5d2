#include "formats/tfevents/scalar_scan.h"

#include "io/wire.h"
#include "model/tensor/tensor_proto.h"
#include "proto/event.pb.h"

namespace loupe {
namespace {

bool ScanFloatTensor(Bytes proto, ScannedScalar& scalar) {
  ScannedTensor tensor;
  if (!ScanTensor(proto, tensor) || tensor.rank != 0) return false;
  scalar.dtype = tensor.dtype;
  scalar.number_at = tensor.elements.data();
  if (tensor.dtype == DType::kFloat32) {
    scalar.number = Load<float>(tensor.elements.data());
  } else if (tensor.dtype == DType::kFloat64) {
    scalar.number = Load<double>(tensor.elements.data());
  } else {
    return false;
  }
  return true;
}

bool IsSoundMetadata(Bytes metadata, std::string& last_sound) {
  if (metadata == last_sound) return true;
  pb::SummaryMetadata parsed;
  if (!Parse(metadata, parsed)) return false;
  last_sound = metadata;
  return true;
}

bool ScanValue(Bytes value, ScannedScalar& scalar, std::string& sound_metadata) {
  WireReader in(value);
  while (in.more()) {
    const uint32_t key = in.Key();
    const bool has_number = scalar.dtype != DType::kInvalid;
    if (key == BytesField(1)) {
      scalar.tag = in.Delimited();
    } else if (key == Fixed32Field(2) && !has_number) {
      const Bytes number = in.Take(sizeof(float));
      if (!in.ok()) return false;
      scalar.number_at = number.data();
      scalar.number = Load<float>(number.data());
      scalar.dtype = DType::kFloat32;
      scalar.brings_metadata = true;
    } else if (key == BytesField(8) && !has_number) {
      if (!ScanFloatTensor(in.Delimited(), scalar)) return false;
    } else if (key == BytesField(9)) {
      if (!IsSoundMetadata(in.Delimited(), sound_metadata)) return false;
      scalar.brings_metadata = true;
    } else {
      return false;
    }
  }
  return in.ok() && scalar.dtype != DType::kInvalid && !scalar.tag.empty();
}

}  // namespace

bool ScanScalarEvent(Bytes payload, ScalarEvent& event) {
  event.wall_time = 0;
  event.step = 0;
  event.scalars.clear();
  event.summary = {};
  WireReader in(payload);
  while (in.more()) {
    const uint32_t key = in.Key();
    if (key == Fixed64Field(1)) {
      event.wall_time = in.Fixed<double>();
    } else if (key == VarintField(2)) {
      event.step = static_cast<int64_t>(in.Varint());
    } else if (key == BytesField(5)) {
      in.DelimitedOnce(event.summary);
    } else {
      return false;
    }
  }
  WireReader values(event.summary);
  while (values.more()) {
    if (values.Key() != BytesField(1)) return false;
    ScannedScalar& scalar = event.scalars.emplace_back();
    if (!ScanValue(values.Delimited(), scalar, event.sound_metadata)) return false;
  }
  return in.ok() && values.ok() && !event.scalars.empty();
}

}  // namespace loupe
