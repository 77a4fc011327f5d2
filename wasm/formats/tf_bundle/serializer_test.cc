#include "formats/tf_bundle/serializer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "formats/tf_bundle/stored_objects.h"

namespace loupe {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

PlainObject Variable() { return {.attributes = {{"VARIABLE_VALUE"}}}; }

Result<SerializedGraph> Serialized(const std::vector<PlainObject>& objects, uint32_t root = 0) {
  ASSIGN_OR_RETURN(const Numbering numbering, Numbering::Of(objects, root));
  return SerializeGraph(numbering);
}

std::vector<std::string> KeysOf(const std::vector<PlainObject>& objects, uint32_t root = 0) {
  const Result<SerializedGraph> graph = Serialized(objects, root);
  std::vector<std::string> keys;
  for (const SerializedObject& node : graph->nodes) {
    keys.insert(keys.end(), node.keys.begin(), node.keys.end());
  }
  return keys;
}

TEST(Serializer, TheShortestRouteNamesASharedObject) {
  const std::vector<PlainObject> objects = {
      {{{"deep", 2}, {"a/b.c", 1}}}, Variable(), {{{"tied", 1}, {"owner", 0}}}};
  EXPECT_THAT(KeysOf(objects), ElementsAre("a.Sb..c/.ATTRIBUTES/VARIABLE_VALUE"));
  EXPECT_THAT(KeysOf(objects, 2), ElementsAre("tied/.ATTRIBUTES/VARIABLE_VALUE"));
}

TEST(Serializer, SlotsComeLastByNameAndThenVariable) {
  std::vector<PlainObject> objects(8, Variable());
  objects[0] = {{{"opt", 1}, {"x", 2}, {"y", 3}}};
  objects[1] = {.slots = {{3, "v", 4}, {2, "m", 5}, {2, "v", 6}, {7, "v", 7}}};
  const std::string value = "/.ATTRIBUTES/VARIABLE_VALUE";
  EXPECT_THAT(KeysOf(objects),
              ElementsAre("x" + value, "y" + value, "x/.OPTIMIZER_SLOT/opt/v" + value,
                          "y/.OPTIMIZER_SLOT/opt/v" + value, "x/.OPTIMIZER_SLOT/opt/m" + value));
}

TEST(Serializer, ValuesAreMarkedUpThroughCyclesAndNowhereElse) {
  const auto graph = Serialized(
      {{{{"a", 1}, {"b", 2}}}, {{{"up", 0}, {"kept", 3}}}, {{{"self", 2}}}, {.saver = "P.S"}});
  const Result<ObjectNodes> nodes = ParseObjectGraph(graph->message.bytes);
  std::vector<std::optional<bool>> flags;
  for (const ObjectNode& node : *nodes) flags.push_back(node.has_values);
  EXPECT_THAT(flags, ElementsAre(true, true, false, true));
  EXPECT_EQ(graph->nodes[3].saver_path, "a/kept");
}

TEST(Serializer, AFormerKeyKeepsItsEnding) {
  const PlainObject pair{.attributes = {{"x", "", "old/.ATTRIBUTES/x....y"}, {"y", "", "custom"}}};
  EXPECT_THAT(KeysOf({{{{"new", 1}}}, pair}), ElementsAre("new/.ATTRIBUTES/x....y", "custom"));
}

TEST(Serializer, ALongChainNeedsNoStack) {
  constexpr uint32_t kDepth = 50'000;
  std::vector<PlainObject> objects;
  for (uint32_t i = 1; i <= kDepth; ++i) objects.push_back({{{"n", i}}});
  objects.push_back(Variable());
  EXPECT_EQ(KeysOf(objects)[0].find(kAttributesMark), 2 * kDepth - 1);
}

TEST(Serializer, RefusesWhatTensorFlowWould) {
  EXPECT_THAT(Serialized({{{{"lost", 9}}}}).problem().message, HasSubstr("not in the graph"));
  const PlainObject root{.children = {{"x", 1}, {"m", 2}}, .slots = {{1, "m", 2}}};
  EXPECT_THAT(Serialized({root, Variable(), Variable()}).problem().message,
              HasSubstr("is also another object's child"));
}

}  // namespace
}  // namespace loupe
