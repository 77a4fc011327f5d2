#include <gtest/gtest.h>

#include "features/frameworks/framework.h"

namespace loupe {

namespace {

TEST(PyTorch, OpInPlaceIsOfTheFamilyOfTheOtherUnlessItIsListedItself) {
  EXPECT_EQ(FamilyOf(kPyTorch, "log_"), OpFamily::kLog);
  EXPECT_EQ(FamilyOf(kPyTorch, "gather"), OpFamily::kRearrange);
  EXPECT_EQ(FamilyOf(kPyTorch, "gather_"), OpFamily::kReceive);
  EXPECT_EQ(FamilyOf(kPyTorch, "__and__"), OpFamily::kOther);
}

TEST(PyTorch, ReasonIsForOneFaultAndOneDirection) {
  EXPECT_NE(ReasonOf(kPyTorch, "_ctc_loss", kPosInf), nullptr);
  EXPECT_EQ(ReasonOf(kPyTorch, "_ctc_loss", kNaN), nullptr);
  EXPECT_EQ(ReasonOf(kPyTorch, "_ctc_loss_backward", kPosInf), nullptr);
  EXPECT_EQ(ReasonOf(kPyTorch, "_linalg_eigh", kNaN), nullptr);
  EXPECT_NE(ReasonOf(kPyTorch, "_linalg_eigh", kNaN, true), nullptr);
}

}  // namespace
}  // namespace loupe
