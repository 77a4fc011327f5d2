// Finds access tokens, API keys and passwords in a config, by their keys and by their shapes.
// docs/configs.md gives the rules to users.
#pragma once

#include <string>
#include <vector>

#include "base/bytes.h"
#include "model/series/setting.h"

namespace loupe {

// What stands in the place of a secret.
constexpr Bytes kMask = "(masked)";

// Masks the secrets in a value, at any depth. `key` is its whole key, with dots. Returns the texts
// that held a secret, as they were.
std::vector<std::string> MaskSecrets(Bytes key, Setting& value);

// Masks what is a secret by its shape, and what follows a secret's name in `name=value`,
// `"name": "value"`, `--name value` and the like. Takes time in proportion to the text.
std::string WithSecretsMasked(Bytes text);

}  // namespace loupe
