#include "formats/tfevents/summary_value.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "model/tensor/tensor_proto.h"
#include "proto/event.pb.h"

namespace loupe {
namespace {

using Value = pb::SummaryValue;

const char* LegacyPlugin(const Value& value) {
  switch (value.value_case()) {
    case Value::kSimpleValue:
      return "scalars";
    case Value::kImage:
      return "images";
    case Value::kAudio:
      return "audio";
    case Value::kHisto:
      return "histograms";
    default:
      return nullptr;
  }
}

Result<Tensor> FloatScalar(float number) {
  std::string element;
  AppendRaw(element, number);
  return Tensor::OfFixedWidth(DType::kFloat32, {}, SharedBytes::Own(std::move(element)));
}

// Rows of left edge, right edge and count, without the empty buckets at either end.
Result<Tensor> TrimmedHistogram(const pb::LegacyHistogram& histogram) {
  int begin = 0;
  int end = histogram.bucket_size();
  while (begin < end && !(histogram.bucket(begin) > 0)) ++begin;
  while (begin < end && !(histogram.bucket(end - 1) > 0)) --end;
  if (end - begin > 1 && histogram.bucket_limit_size() < end - 1) {
    return Problem{.code = "bad_tensor",
                   .message = "a histogram with more counts than edges. It is left out."};
  }
  std::string rows;
  for (int i = begin; i < end; ++i) {
    const double left = i == begin ? histogram.min() : histogram.bucket_limit(i - 1);
    const double right = i == end - 1 ? histogram.max() : histogram.bucket_limit(i);
    for (const double number : {left, right, histogram.bucket(i)}) {
      AppendRaw(rows, static_cast<float>(number));
    }
  }
  return Tensor::OfFixedWidth(DType::kFloat32, {end - begin, 3}, SharedBytes::Own(std::move(rows)));
}

Result<Tensor> Migrate(const Value& value) {
  switch (value.value_case()) {
    case Value::kTensor:
      return DecodeTensor(value.tensor());
    case Value::kImage:
      return Tensor::OfStrings(
          {3}, {std::to_string(value.image().width()), std::to_string(value.image().height()),
                value.image().encoded_image_string()});
    case Value::kAudio:
      return Tensor::OfStrings({1}, {value.audio().encoded_audio_string()});
    case Value::kHisto:
      return TrimmedHistogram(value.histo());
    default:
      return FloatScalar(value.simple_value());  // Zero, for a filler.
  }
}

Result<Tensor> FirstColumn(const Tensor& tensor) {
  const int64_t rows = tensor.shape()[0];
  std::vector<std::string> clips;
  // One index past the stored elements stands for all that are implied.
  for (uint64_t at = 0; at < std::min(tensor.size(), tensor.stored_size() + 2); at += 2) {
    clips.emplace_back(tensor.Element(at));
  }
  return Tensor::OfStrings({rows}, std::move(clips));
}

}  // namespace

std::optional<TagMetadata> MetadataOf(const Value& value) {
  const pb::SummaryMetadata& own = value.metadata();
  if (const char* plugin = LegacyPlugin(value)) {
    return TagMetadata{
        .plugin = plugin,
        .display_name = own.display_name().empty() ? value.tag() : own.display_name(),
        .description = own.summary_description()};
  }
  if (!value.has_metadata()) return std::nullopt;
  return TagMetadata{own.plugin_data().plugin_name(), own.plugin_data().content(),
                     own.display_name(), own.summary_description(), own.data_class()};
}

FixUp FixUpFor(const std::optional<TagMetadata>& first) {
  if (!first || first->data_class != 0) return FixUp::kNone;
  const std::string& plugin = first->plugin;
  if (plugin == "audio") return FixUp::kDropAudioLabels;
  if (plugin == "hparams") return FixUp::kFillEmpty;
  const bool is_graph = plugin == "graph_keras_model" || plugin == "graph_run_metadata" ||
                        plugin == "graph_run_metadata_graph";
  return is_graph ? FixUp::kScalarToVector : FixUp::kNone;
}

bool HasTensor(const Value& value, FixUp fix_up) {
  return value.has_tensor() || LegacyPlugin(value) != nullptr || fix_up == FixUp::kFillEmpty;
}

void EmptyStrings(Value& value) {
  if (value.has_image()) value.mutable_image()->clear_encoded_image_string();
  if (value.has_audio()) value.mutable_audio()->clear_encoded_audio_string();
  if (!value.has_tensor()) return;
  for (std::string& element : *value.mutable_tensor()->mutable_string_val()) element.clear();
}

Result<Tensor> TensorOf(const Value& value, FixUp fix_up) {
  Result<Tensor> tensor = Migrate(value);
  if (!tensor) return tensor;
  const Shape& shape = tensor->shape();
  if (fix_up == FixUp::kScalarToVector && shape.empty()) return tensor->Reshaped({1});
  if (fix_up == FixUp::kDropAudioLabels && tensor->dtype() == DType::kString && shape.size() == 2 &&
      shape[1] == 2) {
    return FirstColumn(*tensor);
  }
  return tensor;
}

}  // namespace loupe
