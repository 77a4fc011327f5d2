#include "events/run.h"

#include <utility>

#include "proto/event.pb.h"
#include "proto/graph.pb.h"
#include "proto/run_metadata.pb.h"

namespace loupe {
namespace {

// Events carry graphs and traces as serialised bytes, which `field` picks out.
template <typename Message, typename Field>
Result<Message> ReadEmbedded(const Run& run, const RecordPlace& place, Field field) {
  const Result<pb::Event> event = run.files.ReadMessage<pb::Event>(place);
  if (!event) return event.problem();
  Message message;
  if (!Parse(field(*event), message)) return run.files.Undecodable(place);
  return message;
}

}  // namespace

Result<Tensor> ReadStoredValue(const Run& run, const StoredValue& value) {
  const Result<pb::Event> event = run.files.ReadMessage<pb::Event>(value.place);
  if (!event) return event.problem();
  const auto position = static_cast<int>(value.position);
  if (position >= event->summary().value_size()) return run.files.Undecodable(value.place);
  Result<Tensor> tensor = TensorOf(event->summary().value(position), value.fix_up);
  if (!tensor) return run.files.Within(value.place, tensor.problem());
  return tensor;
}

Result<pb::Graph> ReadGraph(const Run& run) {
  if (run.graph) {
    return ReadEmbedded<pb::Graph>(
        run, *run.graph, [](const pb::Event& event) -> Bytes { return event.graph_def(); });
  }
  if (!run.meta_graph) return pb::Graph();
  Result<pb::MetaGraph> meta = ReadEmbedded<pb::MetaGraph>(
      run, *run.meta_graph, [](const pb::Event& event) -> Bytes { return event.meta_graph_def(); });
  if (!meta) return meta.problem();
  return std::move(*meta->mutable_graph_def());
}

Result<pb::RunMetadata> ReadRunMetadata(const Run& run, const StoredValue& value) {
  return ReadEmbedded<pb::RunMetadata>(run, value.place, [](const pb::Event& event) -> Bytes {
    return event.tagged_run_metadata().run_metadata();
  });
}

}  // namespace loupe
