#include "features/graph/scene.h"

#include <gtest/gtest.h>

#include "formats/keras/model_graph.h"
#include "proto/graph.pb.h"
#include "testing/random.h"

namespace loupe::graph {
namespace {

// With cycles, repeated names, and the ops and scopes that are merged away or set aside.
TypedGraph RandomGraph(Random& random) {
  auto graph = std::make_shared<pb::Graph>();
  for (uint32_t left = 1 + random.Below(80); left > 0; --left) {
    pb::Node& node = *graph->add_node();
    node.set_name(random.Pick<std::string>({"", "a/", "a/b/", "gradients/", "/", "n_1/"}) + "n_" +
                  std::to_string(random.Below(12)) + (random.OneIn(3) ? "/x" : ""));
    node.set_op(random.Pick<std::string>({"Add", "Const", "ReadVariableOp", "VarHandleOp", "Shape",
                                          "Pack", "NoOp", "MatMul", "prim::ListConstruct"}));
  }
  for (pb::Node& node : *graph->mutable_node()) {
    for (uint32_t left = random.Below(3); left > 0; --left) {
      const pb::Node& input = graph->node(static_cast<int>(random.Below(graph->node_size())));
      node.add_input((random.OneIn(8) ? "^" : "") + input.name());
    }
  }
  return {graph};
}

TEST(GraphScene, EveryNodeIsInABoxAndEveryEdgeIsDrawnOrListed) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const Model model(RandomGraph(random));
    const Hierarchy hierarchy = HierarchyOf(model, round % 4 != 0, std::vector<bool>(model.size()));
    ASSERT_EQ(hierarchy.items[kRoot].size, model.size());
    std::vector<bool> is_open(hierarchy.items.size());
    for (auto&& opens : is_open) opens = !random.OneIn(3);
    const Scene scene = SceneOf(model, hierarchy, is_open);
    const auto box_of = [&](uint32_t node) { return scene.box_of[hierarchy.item_of[node]]; };
    for (uint32_t node = 0; node < model.size(); ++node) {
      ASSERT_LT(box_of(node), scene.boxes.size());
    }
    std::vector<bool> is_told(model.edges().size());
    for (const auto& [edge, line] : scene.carried) is_told[edge] = true;
    for (const uint32_t edge : scene.left_out) is_told[edge] = true;
    for (size_t id = 0; id < is_told.size(); ++id) {
      const Edge& edge = model.edges()[id];
      ASSERT_EQ(is_told[id], hierarchy.IsDrawn(edge) && box_of(edge.from) != box_of(edge.to));
    }
  }
}

TEST(GraphScene, SpoiltKerasJsonIsReadOrRefused) {
  const std::string sound =
      R"({"class_name":"Functional","config":{"layers":[{"class_name":"InputLayer","name":"a",)"
      R"("config":{"batch_shape":[null,4]}},{"class_name":"Sequential","name":"b","config":)"
      R"({"layers":[{"class_name":"Dense"}]},"inbound_nodes":[[["a",0,0,{}]]]}],)"
      R"("input_layers":[["a",0,0]],"output_layers":[["b",1,0]]}})";
  ASSERT_EQ(Model(*ReadKerasModel(sound)).edges().size(), 1U);
  Random random(2);
  for (int round = 0; round < 2000; ++round) {
    std::string text = sound;
    text.replace(random.Below(text.size()), random.Below(4),
                 random.Pick<std::string>({"", "9", "null", "[]", "{}", "-1", "\"", "NaN"}));
    const Result<TypedGraph> read = ReadKerasModel(text);
    if (read) {
      EXPECT_LE(Model(*read).size(), 2U);
    } else {
      EXPECT_EQ(read.problem().code, "bad_model");
    }
  }
}

}  // namespace
}  // namespace loupe::graph
