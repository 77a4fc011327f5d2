#include "formats/tf_graph/model_file.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "base/text.h"
#include "io/stub_file.h"
#include "io/wire.h"
#include "proto/graph.pb.h"

namespace loupe {
namespace {

bool IsName(Bytes text) {
  return !text.empty() &&
         std::none_of(text.begin(), text.end(), [](char c) { return c >= 0 && c < ' '; });
}

bool IsOpType(Bytes text) {
  return IsName(text) &&
         ((text[0] >= 'A' && text[0] <= 'Z') || text[0] == '_' || text.find("::") != Bytes::npos);
}

bool Opens(WireReader& reader, uint32_t field) {
  return reader.more() && reader.Key() == BytesField(field);
}

// A node has a name and an op, and then names of inputs, a device or attributes.
bool BeginsWithNode(Bytes head) {
  WireReader graph(head);
  if (!Opens(graph, 1)) return false;
  WireReader whole = graph;
  const Bytes bytes = whole.Delimited();
  graph.Varint();
  WireReader node = whole.ok() ? WireReader(bytes) : graph;
  if (!Opens(node, 1) || !IsName(node.Delimited())) return false;
  if (!Opens(node, 2) || !IsOpType(node.Delimited())) return false;
  if (!node.more()) return true;
  const uint32_t key = node.Key();
  if (key == BytesField(3) || key == BytesField(4)) return IsName(node.Delimited());
  return key == BytesField(5) || key == BytesField(6) || key == BytesField(7);
}

// Schema version 1, and a meta graph that begins with its description or its graph.
bool BeginsWithMetaGraph(Bytes head) {
  WireReader model(head);
  if (!model.more() || model.Key() != VarintField(1) || model.Varint() != 1) return false;
  if (!Opens(model, 2) || model.Varint() == 0 || !model.more()) return false;
  const uint32_t key = model.Key();
  return key == BytesField(1) || key == BytesField(2);
}

}  // namespace

std::optional<ModelFormat> SniffModel(Bytes head) {
  if (BeginsWithNode(head)) return ModelFormat::kGraphDef;
  if (BeginsWithMetaGraph(head)) return ModelFormat::kSavedModel;
  return std::nullopt;
}

Result<pb::Graph> ReadModel(const File& file) {
  const auto refusal = [&file](const std::string& why) {
    return Problem{"bad_model", file.path(), 0, why};
  };
  if (file.size() == 0) return refusal("the file is empty. Copy or save the model again.");
  if (file.size() > kMaxRecordBytes) {
    return refusal("it has " + Counted(file.size(), "byte") + ", and no graph can pass 2 GB.");
  }
  ASSIGN_OR_RETURN(const SharedBytes content, file.Read(0, static_cast<size_t>(file.size())));
  if (auto stub = StubFileProblem(file.path(), content.bytes)) return *stub;
  const std::string damaged =
      " does not decode, so it is cut short or damaged. Copy or save the model again.";
  if (SniffModel(content.bytes) == ModelFormat::kGraphDef) {
    pb::Graph graph;
    if (!Parse(content.bytes, graph)) return refusal("this GraphDef" + damaged);
    return graph;
  }
  pb::SavedModel model;
  if (!Parse(content.bytes, model) || model.meta_graphs().empty()) {
    return refusal("this SavedModel" + damaged);
  }
  return std::move(*model.mutable_meta_graphs(0)->mutable_graph_def());
}

}  // namespace loupe
