#include "model/graph/shapes.h"

#include <gtest/gtest.h>

#include "base/text.h"
#include "model/graph/shape_inference.h"
#include "model/graph/shape_rule.h"
#include "model/tensor/tensor.h"
#include "testing/proto_writer.h"

namespace loupe {
namespace {

class Builder {
 public:
  std::string Op(std::string_view op, const std::vector<std::string>& inputs) {
    pb::Node& node = *graph.add_node();
    node.set_name("n" + std::to_string(graph.node_size()));
    node.set_op(std::string(op));
    for (const std::string& input : inputs) node.add_input(input);
    return node.name();
  }

  // Of the last node.
  pb::Attribute::Value& Set(const char* key) {
    pb::Attribute& attribute = *graph.mutable_node()->rbegin()->add_attr();
    attribute.set_key(key);
    return *attribute.mutable_value();
  }
  void SetInts(const char* key, const Extents& numbers) {
    Set(key).mutable_list()->mutable_i()->Add(numbers.begin(), numbers.end());
  }

  std::string Input(const Extents& extents) {
    std::string name = Op("Placeholder", {});
    Set("dtype").set_type(1);
    pb::Shape& shape = *Set("shape").mutable_shape();
    for (const int64_t extent : extents) shape.add_dim()->set_size(extent);
    return name;
  }

  std::string Ints(const Extents& values, const Shape& shape) {
    std::string name = Op("Const", {});
    Set("value").set_tensor(TensorHead(DType::kInt64, shape).Packed(10, values).bytes());
    return name;
  }
  std::string Ints(const Extents& values) { return Ints(values, {std::ssize(values)}); }

  std::string Last(size_t slot = 0) const {
    const TensorType type = InferShapes(graph).back().at(slot);
    return NameOf(type.dtype) + (type.shape ? FormatShape(*type.shape) : "?");
  }

  pb::Graph graph;
};

TEST(Shapes, AShapeCarriesThroughArithmeticIntoAReshape) {
  Builder g;
  const std::string x = g.Input({6, 10, 4});
  const std::string head = g.Op("Slice", {g.Op("Shape", {x}), g.Ints({0}), g.Ints({1})});
  const std::string half = g.Op("FloorDiv", {head, g.Ints({2}, {})});
  g.Op("Reshape", {x, g.Op("ConcatV2", {half, g.Ints({-1, 8}), g.Ints({0}, {})})});
  EXPECT_EQ(g.Last(), "float32[3, 10, 8]");
}

TEST(Shapes, TheGradientOfTileSplitsEachAxis) {
  Builder g;
  const std::string pairs = g.Op("Pack", {g.Ints({2, 3}), g.Op("Shape", {g.Input({5, 7})})});
  const std::string split =
      g.Op("Reshape", {g.Op("Transpose", {pairs, g.Ints({1, 0})}), g.Ints({-1})});
  g.Op("Reshape", {g.Input({10, 21}), split});
  EXPECT_EQ(g.Last(), "float32[2, 5, 3, 7]");
}

TEST(Shapes, StridedSliceFollowsPython) {
  Builder g;  // x[2, ..., None, ::-2]
  g.Op("StridedSlice",
       {g.Input({3, -1, 5, 7}), g.Ints({2, 0, 0, 0}), g.Ints({3, 0, 0, 0}), g.Ints({1, 1, 1, -2})});
  g.Set("shrink_axis_mask").set_i(1);
  g.Set("ellipsis_mask").set_i(2);
  g.Set("new_axis_mask").set_i(4);
  g.Set("begin_mask").set_i(8);
  g.Set("end_mask").set_i(8);
  EXPECT_EQ(g.Last(), "float32[-1, 5, 1, 4]");
}

TEST(Shapes, ConvolutionMindsFormatStrideAndDilation) {
  Builder g;
  g.Op("Conv2D", {g.Input({-1, 3, 32, 32}), g.Input({3, 3, 3, 16})});
  g.Set("data_format").set_s("NCHW");
  g.SetInts("strides", {1, 1, 2, 1});
  g.SetInts("dilations", {1, 1, 1, 2});
  EXPECT_EQ(g.Last(), "float32[-1, 16, 15, 28]");
}

TEST(Shapes, EinsumBroadcastsItsEllipsis) {
  Builder g;
  g.Op("Einsum", {g.Input({8, 1, 5, 6}), g.Input({4, 7, 6})});
  g.Set("equation").set_s("...qd,...kd->...qk");
  EXPECT_EQ(g.Last(), "float32[8, 4, 5, 7]");
}

TEST(Shapes, UnevenSplitGivesTheRestToOnePart) {
  Builder g;
  g.Op("SplitV", {g.Input({2, 10}), g.Ints({3, -1}), g.Ints({-1}, {})});
  g.Set("num_split").set_i(2);
  EXPECT_EQ(g.Last(1), "float32[2, 7]");
}

TEST(Shapes, AStoredShapeWinsAndIsCompleted) {
  Builder g;
  g.Op("Less", {g.Input({4, 1}), g.Input({3})});
  pb::Shape& stored = *g.Set("_output_shapes").mutable_list()->add_shape();
  stored.add_dim()->set_size(-1);
  stored.add_dim()->set_size(9);
  EXPECT_EQ(g.Last(), "bool[4, 9]");
}

// The sanitizers watch over this too.
TEST(Shapes, EveryRuleBearsNonsense) {
  std::vector<std::string_view> ops;
  for (const auto rules :
       {SourceRules(), MathRules(), LayoutRules(), SliceRules(), NetworkRules()}) {
    for (const ShapeRule& rule : rules) {
      for (const std::string_view op : Split(rule.ops, " ")) ops.push_back(op);
      ops.insert(ops.end(), 4, Split(rule.ops, " ").front());
    }
  }
  Random random(1);
  const auto number = [&random] {
    return random.Pick<int64_t>({0, 0, 1, 1, 1, 2, 2, 3, 4, -1, -1, -2, INT64_MAX, INT64_MIN});
  };
  const auto numbers = [&] {
    Extents list(random.Below(5));
    std::ranges::generate(list, number);
    return list;
  };
  for (int round = 0; round < 300; ++round) {
    Builder g;
    std::vector<std::string> pool;
    for (int i = 0; i < 6; ++i) {
      pool.insert(pool.end(), {g.Input(numbers()), g.Ints(numbers()), g.Ints({number()}, {})});
      pool.push_back(g.Op("Shape", {pool[pool.size() - 3]}));
    }
    for (int i = 0; i < 60; ++i) {
      std::vector<std::string> inputs(random.Below(6));
      for (std::string& input : inputs) input = random.Pick(pool);
      const std::string name = g.Op(random.Pick(ops), inputs);
      if (random.OneIn(3)) pool.push_back(name);
      for (const char* key : {"axis", "batch_dims", "ellipsis_mask", "new_axis_mask",
                              "shrink_axis_mask", "begin_mask"}) {
        if (random.OneIn(3)) g.Set(key).set_i(number());
      }
      for (const char* key : {"num", "num_split"}) g.Set(key).set_i(random.Below(4));
      for (const char* key : {"strides", "ksize", "dilations", "squeeze_dims"})
        g.SetInts(key, numbers());
      g.Set("equation")
          .set_s(random.Pick<std::string>({"a...b,...->...", "ab,bc->ac", "....->.", ""}));
    }
    for (const auto& outputs : Infer(Flatten(g.graph), 7).outputs) {
      for (const TensorFacts& output : outputs) {
        for (const int64_t extent : output.shape.value_or(Extents{})) ASSERT_GE(extent, -1);
        ASSERT_GE(output.bytes(), 0);
        if (!output.values) continue;
        ASSERT_EQ(std::ssize(*output.values), output.elements());
      }
    }
  }
}

}  // namespace
}  // namespace loupe
