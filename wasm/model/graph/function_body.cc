#include "model/graph/function_body.h"

#include <utility>

#include "model/graph/tensor_name.h"
#include "proto/graph.pb.h"

namespace loupe::graph {
namespace {

using OpsByName = std::unordered_map<Bytes, Bytes>;

// From "node:output_name:index" to "node:slot".
std::string PlainInput(const std::string& input, const OpsByName& ops) {
  const TensorName outer = ParseTensorName(input);
  const size_t colon = outer.node.rfind(':');
  if (outer.is_control || colon == Bytes::npos) return input;
  const auto producer = ops.find(outer.node.substr(0, colon));
  if (producer == ops.end()) return input;
  const int32_t slot = OutputSlot(producer->second, outer.node.substr(colon + 1), outer.slot);
  return std::string(producer->first) + ":" + std::to_string(slot);
}

void ReadShape(const pb::Node& argument, TensorType& type) {
  for (const pb::Attribute& attribute : argument.attr()) {
    const auto& shapes = attribute.value().list().shape();
    if (attribute.key() != "_output_shapes" || shapes.empty() || shapes[0].unknown_rank()) continue;
    type.shape.emplace();
    for (const auto& dimension : shapes[0].dim()) type.shape->push_back(dimension.size());
  }
}

}  // namespace

TypedGraph BodyOf(const pb::Graph& library, const pb::Function& function) {
  auto body = std::make_shared<pb::Graph>();
  GraphTypes types = InferShapes(library, function);
  types.resize(function.node_def_size());
  OpsByName ops;
  for (const pb::Node& node : function.node_def()) ops.emplace(node.name(), node.op());
  for (const pb::Node& node : function.node_def()) {
    pb::Node& copy = *body->add_node() = node;
    for (std::string& input : *copy.mutable_input()) input = PlainInput(input, ops);
  }

  const int first_argument = body->node_size();
  const auto& arguments = function.signature().input_arg();
  for (const pb::Function::Argument& argument : arguments) {
    pb::Node& node = *body->add_node();
    node.set_name(argument.name());
    node.set_op("_Arg");
    types.push_back({TensorType{static_cast<DType>(argument.type())}});
  }
  for (const auto& entry : function.arg_attr()) {
    if (entry.key() >= static_cast<uint32_t>(arguments.size())) continue;
    const int position = first_argument + static_cast<int>(entry.key());
    *body->mutable_node(position)->mutable_attr() = entry.value().attr();
    ReadShape(body->node(position), types[position][0]);
  }

  for (const pb::Function::Result& result : function.ret()) {
    pb::Node& node = *body->add_node();
    node.set_name("(results)/" + result.key());
    node.set_op("_Retval");
    node.add_input(PlainInput(result.value(), ops));
  }
  return {std::move(body), std::move(types)};
}

const pb::Function* FindFunction(const pb::Graph& graph, Bytes name) {
  for (const pb::Function& function : graph.library().function()) {
    if (function.signature().name() == name) return &function;
  }
  return nullptr;
}

}  // namespace loupe::graph
