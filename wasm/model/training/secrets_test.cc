#include "model/training/secrets.h"

#include <gtest/gtest.h>

namespace loupe {
namespace {

TEST(Secrets, AValueAfterItsNameIsMasked) {
  EXPECT_EQ(WithSecretsMasked(R"({"api_key": "a b", 'pwd':'c', "lr": "d"})"),
            R"x({"api_key": "(masked)", 'pwd':'(masked)', "lr": "d"})x");
  EXPECT_EQ(WithSecretsMasked("Server=a;Password=b;Authorization: Bearer c"),
            "Server=a;Password=(masked);Authorization: (masked)");
}

TEST(Secrets, PlaceholdersAndNumbersStay) {
  for (const Bytes text : {"token=$HF_TOKEN", "token: null", "password=12", R"("token": "")",
                           "--token --lr", "https://me:${PASSWORD}@host", "token="}) {
    EXPECT_EQ(WithSecretsMasked(text), text);
  }
}

TEST(Secrets, AKeyInPemIsMaskedToItsEnd) {
  const std::string mark = "PRIVATE KEY-----";
  EXPECT_EQ(WithSecretsMasked("-----BEGIN " + mark + "\nab\n-----END " + mark + " c"),
            "-----BEGIN " + mark + "(masked)-----END " + mark + " c");
}

TEST(Secrets, MaskingTwiceChangesNothing) {
  const std::string text =
      R"(a://b:c@d --token e "secret": "f" hooks: https://hooks.slack.com/services/g)";
  for (size_t size = 0; size <= text.size(); ++size) {
    const std::string once = WithSecretsMasked(text.substr(0, size));
    EXPECT_EQ(WithSecretsMasked(once), once);
  }
}

}  // namespace
}  // namespace loupe
