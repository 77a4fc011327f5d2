#include "formats/tfevents/event_run.h"

#include <utility>

#include "formats/tfevents/summary_value.h"
#include "model/graph/node_attributes.h"
#include "proto/custom_scalars.pb.h"
#include "proto/event.pb.h"
#include "proto/mesh.pb.h"
#include "proto/run_metadata.pb.h"

namespace loupe {
namespace {

// A label reads "name = Type(inputs)".
std::string TypeInLabel(std::string_view label) {
  const size_t equals = label.find(" = ");
  if (equals == std::string_view::npos) return {};
  label.remove_prefix(equals + 3);
  return std::string(label.substr(0, label.find('(')));
}

RecordedOp RecordedOpOf(const pb::NodeStats& stats) {
  RecordedOp op{stats.node_name(), TypeInLabel(stats.timeline_label()), stats.all_start_micros(),
                stats.op_end_rel_micros(), stats.all_end_rel_micros()};
  for (const pb::NodeOutput& output : stats.output()) {
    const auto& description = output.tensor_description();
    op.outputs.push_back({output.slot(), description.allocation_description().allocated_bytes(),
                          TypeFrom(description.dtype(), description.shape())});
  }
  return op;
}

}  // namespace

Result<Tensor> EventRun::ReadTensor(const StoredValue& value) const {
  ASSIGN_OR_RETURN(const pb::Event event, files.ReadMessage<pb::Event>(value.place));
  const auto position = static_cast<int>(value.position);
  if (position >= event.summary().value_size()) return files.Undecodable(value.place);
  Result<Tensor> tensor = TensorOf(event.summary().value(position), FixUp{value.encoding});
  if (!tensor) return files.Within(value.place, tensor.problem());
  return tensor;
}

Result<RecordedStep> EventRun::ReadStep(const StoredValue& value) const {
  ASSIGN_OR_RETURN(const pb::Event event, files.ReadMessage<pb::Event>(value.place));
  RecordedStep step{.stored = event.tagged_run_metadata().run_metadata()};
  pb::RunMetadata trace;
  if (!Parse(step.stored, trace)) return files.Undecodable(value.place);
  for (const pb::DeviceStats& device : trace.step_stats().dev_stats()) {
    step.devices.push_back({device.device()});
    for (const pb::NodeStats& node : device.node_stats()) {
      step.devices.back().ops.push_back(RecordedOpOf(node));
    }
  }
  return step;
}

// Writers end the tags differently, as "_FACE" or "_2", so those count only without metadata.
MeshTag EventRun::MeshTagOf(const Series& logged) const {
  if (!logged.metadata || logged.metadata->plugin != "mesh") return {};
  const std::string& tag = logged.tag();
  pb::MeshPluginData data;
  if (data.ParseFromString(logged.metadata->plugin_content) && data.content_type() >= 1 &&
      data.content_type() <= 3) {
    return {static_cast<MeshPart>(data.content_type()),
            tag.substr(0, tag.rfind('/') + 1) + data.name()};
  }
  const std::string stem = tag.substr(0, tag.rfind('_'));
  if (tag.ends_with("_FACE")) return {MeshPart::kFaces, stem};
  if (tag.ends_with("_COLOR")) return {MeshPart::kColours, stem};
  return {MeshPart::kVertices, tag.ends_with("_VERTEX") ? stem : tag};
}

Result<std::string> EventRun::ReadMetaGraph() const {
  ASSIGN_OR_RETURN(pb::Event event, files.ReadMessage<pb::Event>(meta_graph.value()));
  return std::move(*event.mutable_meta_graph_def());
}

Result<std::vector<LayoutCategory>> EventRun::ReadChartLayout(const Series& layouts) const {
  std::vector<LayoutCategory> categories;
  const StoredValue* stored = layouts.size() == 0 ? nullptr : layouts.Stored(layouts.size() - 1);
  if (stored == nullptr) return categories;
  ASSIGN_OR_RETURN(const Tensor tensor, ReadTensor(*stored));
  pb::CustomLayout layout;
  if (tensor.dtype() != DType::kString || !Parse(tensor.Element(0), layout)) {
    return files.At(
        stored->place, "bad_layout",
        "holds a custom_scalars layout that cannot be decoded. Its charts are left out.");
  }
  for (const auto& category : layout.category()) {
    categories.push_back({category.title(), category.closed()});
    for (const pb::CustomChart& chart : category.chart()) {
      const auto& patterns = chart.multiline().tag();
      LayoutChart& added = categories.back().charts.emplace_back(
          LayoutChart{chart.title(), {patterns.begin(), patterns.end()}});
      for (const auto& margin : chart.margin().series()) {
        added.margins.push_back({margin.value(), margin.lower(), margin.upper()});
      }
    }
  }
  return categories;
}

}  // namespace loupe
