#include "formats/keras/model_graph.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "proto/graph.pb.h"

namespace loupe::graph {
namespace {

using nlohmann::json;

constexpr int kMostNesting = 200;
constexpr int64_t kMostSlots = 4096;
constexpr uint64_t kBytesPerValue = 32;

// An output of one call of a layer.
struct Reference {
  std::string layer;
  int64_t call = 0;
  int64_t slot = 0;
  const json* tensor = nullptr;  // Its shape and dtype, which only Keras 3 writes.
};

// Python writes NaN and Infinity bare, which is not JSON. Gives "" if it nests too deeply.
std::string Standardised(Bytes text) {
  std::string out;
  int depth = 0;
  bool is_quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    Bytes word;
    for (const Bytes bare : {"NaN", "Infinity", "-Infinity"}) {
      if (!is_quoted && text.substr(i).starts_with(bare)) word = bare;
    }
    if (!word.empty()) {
      out.append("\"").append(word) += '"';
      i += word.size() - 1;
      continue;
    }
    out += c;
    if (is_quoted && c == '\\' && i + 1 < text.size()) out += text[++i];
    if (c == '"') is_quoted = !is_quoted;
    if (!is_quoted && (c == ']' || c == '}')) --depth;
    if (!is_quoted && (c == '[' || c == '{') && ++depth > kMostNesting) return "";
  }
  return out;
}

// The result is a discarded value if the text is not JSON or nests too deeply.
json ParsePythonJson(Bytes text) { return json::parse(Standardised(text), nullptr, false); }

// In these accessors, whatever is absent or of another type reads as empty.
const json& Member(const json& object, const char* key) {
  static const json kNull;
  const auto found = object.find(key);
  return found == object.end() ? kNull : *found;
}

std::string TextIn(const json& value) { return value.is_string() ? value.get<std::string>() : ""; }
const json& SettingOf(const json& layer, const char* key) {
  return Member(Member(layer, "config"), key);
}
bool IsModel(const json& layer) {
  return SettingOf(layer, "layers").is_array() && !SettingOf(layer, "layers").empty();
}

std::string NameOfLayer(const json& layer) {
  std::string name = TextIn(Member(layer, "name"));
  if (name.empty()) name = TextIn(SettingOf(layer, "name"));
  return name.empty() ? TextIn(Member(layer, "class_name")) : name;
}

// An initialiser and its like read as "GlorotUniform(seed=1)".
std::string SettingText(const json& value) {
  if (value.is_string()) return TextIn(value);
  const std::string type = TextIn(Member(value, "class_name"));
  const json& settings = Member(value, "config");
  if (type.empty() || !settings.is_object()) return value.dump();
  if (type.ends_with("Policy")) return TextIn(Member(settings, "name"));
  std::string text;
  for (auto setting = settings.begin(); setting != settings.end(); ++setting) {
    if (setting->is_null()) continue;
    text += (text.empty() ? "" : ", ") + setting.key() + "=" + SettingText(*setting);
  }
  return type + "(" + text + ")";
}

// Keras 2 writes [layer, call, slot, keywords], and Keras 3 puts the first three in an object.
// Either may stand anywhere among the arguments.
void FindReferences(const json& value, std::vector<Reference>& found,
                    const json* tensor = nullptr) {
  if (!value.is_structured()) return;
  if (Member(value, "keras_history").is_array()) {
    return FindReferences(Member(value, "keras_history"), found, &value);
  }
  if (value.is_array() && value.size() >= 3 && value[0].is_string() &&
      value[1].is_number_unsigned() && value[2].is_number_unsigned()) {
    found.push_back({TextIn(value[0]), std::max<int64_t>(value[1].get<int64_t>(), 0),
                     std::clamp<int64_t>(value[2].get<int64_t>(), 0, kMostSlots), tensor});
  }
  for (const json& part : value) FindReferences(part, found);
}

std::vector<Reference> ReferencesIn(const json& value) {
  std::vector<Reference> found;
  FindReferences(value, found);
  return found;
}

// About how many bytes a copy of `value` would take.
uint64_t WeightOf(const json& value) {
  uint64_t bytes = kBytesPerValue + TextIn(value).size();
  for (auto part = value.begin(); value.is_structured() && part != value.end(); ++part) {
    bytes += (value.is_object() ? part.key().size() : 0) + WeightOf(*part);
  }
  return bytes;
}

constexpr size_t kMostCalls = 200'000;  // Shared models within shared models multiply.

// So do their names, settings and arguments, which are copied or read again for each call.
constexpr uint64_t kMostBytes = 256 << 20;

class Converter {
 public:
  Result<TypedGraph> Convert(const json& model) {
    AddCall(model, "", true);
    if (bytes_ > kMostBytes) {
      return Problem{.code = "bad_model",
                     .message = "a Keras model whose layers take over 256 MiB to describe"};
    }
    if (calls_.size() > kMostCalls) {
      return Problem{.code = "bad_model", .message = "a Keras model of over 200,000 layers"};
    }
    return TypedGraph{std::move(graph_), std::move(types_)};
  }

 private:
  struct Output {
    int node;
    int64_t slot;
  };
  // A layer's is one node. A model's has the nodes that take its inputs, and its outputs.
  struct Call {
    bool is_model = false;
    std::vector<int> entries;
    std::vector<Output> outputs;
  };

  bool IsSpent() const { return bytes_ > kMostBytes || calls_.size() > kMostCalls; }

  std::optional<Output> OutputOf(size_t call, int64_t slot) const {
    const Call& made = calls_[call];
    if (made.outputs.empty()) return std::nullopt;
    if (!made.is_model) return Output{made.outputs[0].node, slot};
    return made.outputs[std::min<size_t>(slot, made.outputs.size() - 1)];
  }

  void Describe(Output output, const json& shape, const json& dtype) {
    // Keras 2 may wrap a tuple.
    const json& extents = shape.is_array() ? shape : Member(shape, "items");
    const auto is_extent = [](const json& extent) { return !extent.is_structured(); };
    if (!extents.is_array() || !std::all_of(extents.begin(), extents.end(), is_extent)) return;
    std::vector<TensorType>& slots = types_[output.node];
    bytes_ += kBytesPerValue * (output.slot + 1 - std::min<int64_t>(slots.size(), output.slot));
    if (IsSpent()) return;
    slots.resize(std::max<size_t>(slots.size(), output.slot + 1));
    TensorType& type = slots[output.slot];
    type.shape.emplace();
    for (const json& extent : extents) {
      type.shape->push_back(extent.is_number_unsigned() ? extent.get<int64_t>() : -1);
    }
    for (int32_t id = 1; id <= static_cast<int32_t>(DType::kFloat8E4m3fn); ++id) {
      if (NameOf(static_cast<DType>(id)) == TextIn(dtype)) type.dtype = static_cast<DType>(id);
    }
  }

  void Connect(Output from, size_t call, size_t position) {
    const std::vector<int>& entries = calls_[call].entries;
    bytes_ += kBytesPerValue + graph_->node(from.node).name().size();
    if (entries.empty() || IsSpent()) return;
    graph_->mutable_node(entries[std::min(position, entries.size() - 1)])
        ->add_input(graph_->node(from.node).name() + ":" + std::to_string(from.slot));
  }

  size_t AddCall(const json& layer, const std::string& name, bool is_outermost = false) {
    Call call{IsModel(layer)};
    if (!IsSpent()) bytes_ += name.size() + WeightOf(layer);
    if (IsSpent()) {
      call.is_model = true;
    } else if (!call.is_model) {
      const int node = AddNode(layer, is_outermost ? NameOfLayer(layer) : name);
      call = {false, {node}, {{node, 0}}};
    } else if (SettingOf(layer, "input_layers").is_null()) {
      AddSequence(layer, is_outermost ? "" : name + "/", call);
    } else {
      AddNetwork(layer, is_outermost ? "" : name + "/", call);
    }
    calls_.push_back(std::move(call));
    return calls_.size() - 1;
  }

  int AddNode(const json& layer, const std::string& name) {
    pb::Node& node = *graph_->add_node();
    node.set_name(name);
    node.set_op(TextIn(Member(layer, "class_name")));
    const json& settings = Member(layer, "config");
    for (auto setting = settings.begin(); settings.is_object() && setting != settings.end();
         ++setting) {
      if (setting.key() == "name" || setting->is_null()) continue;
      pb::Attribute& attribute = *node.add_attr();
      attribute.set_key(setting.key());
      attribute.mutable_value()->set_s(SettingText(*setting));
    }
    types_.emplace_back();
    const int id = graph_->node_size() - 1;
    for (const char* key : {"batch_shape", "batch_input_shape"}) {
      if (node.op() != "InputLayer") break;
      Describe({id, 0}, Member(settings, key), Member(settings, "dtype"));
    }
    return id;
  }

  void AddSequence(const json& model, const std::string& scope, Call& whole) {
    for (const json& layer : SettingOf(model, "layers")) {
      if (IsSpent()) return;
      const size_t call = AddCall(layer, scope + NameOfLayer(layer));
      if (whole.entries.empty()) whole.entries = calls_[call].entries;
      for (size_t i = 0; i < whole.outputs.size(); ++i) Connect(whole.outputs[i], call, i);
      if (whole.outputs.size() == 1) {
        Describe(whole.outputs[0], Member(Member(layer, "build_config"), "input_shape"), nullptr);
      }
      whole.outputs = calls_[call].outputs;
    }
  }

  void AddNetwork(const json& model, const std::string& scope, Call& whole) {
    struct Layer {
      std::vector<size_t> calls;
      int64_t first_number = INT64_MAX;
    };
    std::map<std::string, Layer> layers;
    std::vector<std::pair<size_t, std::vector<Reference>>> arguments;
    for (const json& layer : SettingOf(model, "layers")) {
      const std::string name = NameOfLayer(layer);
      const json& inbound = Member(layer, "inbound_nodes");
      const size_t count = inbound.is_array() ? inbound.size() : 0;
      for (size_t i = 0; i < std::max<size_t>(count, 1); ++i) {
        if (IsSpent()) return;
        const std::string suffix = i == 0 ? "" : " (call " + std::to_string(i + 1) + ")";
        const size_t call = AddCall(layer, (scope + name).append(suffix));
        layers[name].calls.push_back(call);
        if (i < count) arguments.emplace_back(call, ReferencesIn(inbound[i]));
      }
    }
    // The building of a nested model may count as its call 0, though it is not listed.
    const std::vector<Reference> results = ReferencesIn(SettingOf(model, "output_layers"));
    const auto note = [&layers](const std::vector<Reference>& references) {
      for (const Reference& to : references) {
        int64_t& first = layers[to.layer].first_number;
        first = std::min(first, to.call);
      }
    };
    for (const auto& [call, references] : arguments) note(references);
    const auto find = [&](const Reference& to) -> std::optional<Output> {
      const Layer& layer = layers[to.layer];
      if (layer.calls.empty()) return std::nullopt;
      const int64_t number = to.call - (layer.first_number <= to.call ? layer.first_number : 0);
      const auto last = static_cast<int64_t>(layer.calls.size()) - 1;
      return OutputOf(layer.calls[std::min(number, last)], to.slot);
    };
    note(results);
    for (const auto& [call, references] : arguments) {
      for (size_t i = 0; i < references.size(); ++i) {
        const std::optional<Output> from = find(references[i]);
        if (!from) continue;
        Connect(*from, call, i);
        const json* tensor = references[i].tensor;
        if (tensor != nullptr) Describe(*from, Member(*tensor, "shape"), Member(*tensor, "dtype"));
      }
    }
    for (const Reference& input : ReferencesIn(SettingOf(model, "input_layers"))) {
      if (const auto entry = find(input)) whole.entries.push_back(entry->node);
    }
    for (const Reference& result : results) {
      if (const auto output = find(result)) whole.outputs.push_back(*output);
    }
  }

  std::shared_ptr<pb::Graph> graph_ = std::make_shared<pb::Graph>();
  GraphTypes types_;
  std::vector<Call> calls_;
  uint64_t bytes_ = 0;
};

}  // namespace

Result<TypedGraph> ReadKerasModel(Bytes text) {
  const json model = ParsePythonJson(text);
  if (!Member(model, "class_name").is_string()) {
    return Problem{.code = "bad_model", .message = "text that is not the JSON of a Keras model"};
  }
  return Converter().Convert(model);
}

}  // namespace loupe::graph
