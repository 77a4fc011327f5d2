#include "formats/keras/weight_names.h"

#include <gtest/gtest.h>

namespace loupe::keras {
namespace {

using Strings = std::vector<std::string>;

// The name of each, and after "of" its parameter.
Strings NamesFor(const std::vector<std::pair<std::string, Shape>>& shapes,
                 const hdf5::GroupNames& group_names = {}) {
  std::vector<StoredTensor> tensors;
  tensors.reserve(shapes.size());
  for (const auto& [key, shape] : shapes) tensors.push_back({{key, DType::kFloat32, shape}});
  NameWeights(group_names, tensors);
  Strings names;
  for (const StoredTensor& tensor : tensors) {
    names.push_back(tensor.parameter_key.empty()
                        ? tensor.name()
                        : tensor.slot_name + " of " + tensor.parameter_key);
  }
  return names;
}

TEST(KerasNames, VariablesAreNamedOnlyIfAllOfAKnownLayerFit) {
  EXPECT_EQ(NamesFor({{"layers/dense_1/vars/0", {2, 3}},
                      {"layers/dense_1/vars/1", {3}},
                      {"layers/batch_normalization/vars/0", {3}},
                      {"layers/my_layer/vars/0", {2, 3}}}),
            (Strings{"dense_1/kernel", "dense_1/bias", "batch_normalization/0", "my_layer/0"}));
}

TEST(KerasNames, AttributeIsNoClass) {
  EXPECT_EQ(NamesFor({{"dense/vars/0", {2, 3}}, {"table/vars/0", {2, 3}}},
                     {{"dense/vars", "my_layer"}, {"table/vars", "embedding_4"}}),
            (Strings{"dense/0", "table/embeddings"}));
}

TEST(KerasNames, MadeUpNamesAreUsedOnlyBesideGivenOnes) {
  const std::vector<std::pair<std::string, Shape>> layers = {{"layers/dense/vars/0", {2, 3}},
                                                             {"layers/dense_1/vars/0", {2, 3}}};
  EXPECT_EQ(
      NamesFor(layers, {{"layers/dense/vars", "dense_6"}, {"layers/dense_1/vars", "dense_7"}}),
      (Strings{"dense/kernel", "dense_1/kernel"}));
  EXPECT_EQ(NamesFor(layers, {{"layers/dense/vars", "stem"}, {"layers/dense_1/vars", "dense"}}),
            (Strings{"stem/kernel", "dense/kernel"}));
}

TEST(KerasNames, OlderSlotsAreTiedByTheirNames) {
  EXPECT_EQ(
      NamesFor({{"model_weights/a/b/a/b/bias:0", {2}},
                {"optimizer_weights/Adam/a/b/bias/m:0", {2}},
                {"optimizer_weights/Adam/v/a/b/bias:0", {2}},
                {"optimizer_weights/adam/a_b_bias_velocity_hat", {2}},
                {"optimizer_weights/Adam/iter:0", {}}}),
      (Strings{"a/b/bias", "m of model_weights/a/b/a/b/bias:0", "v of model_weights/a/b/a/b/bias:0",
               "velocity_hat of model_weights/a/b/a/b/bias:0", "optimizer_weights/Adam/iter"}));
}

}  // namespace
}  // namespace loupe::keras
