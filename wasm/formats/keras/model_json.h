// How Keras 2 and 3 spell a model in JSON. Whatever is absent or of another type reads as empty.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace loupe::graph {

// Discarded if the text is not JSON or nests too deeply.
nlohmann::json ParsePythonJson(Bytes text);

const nlohmann::json& Member(const nlohmann::json& object, const char* key);
std::string TextIn(const nlohmann::json& value);

const nlohmann::json& SettingOf(const nlohmann::json& layer, const char* key);
bool IsModel(const nlohmann::json& layer);
std::string NameOfLayer(const nlohmann::json& layer);

// An initialiser and its like read as "GlorotUniform(seed=1)".
std::string SettingText(const nlohmann::json& value);

// An output of one call of a layer.
struct Reference {
  std::string layer;
  int64_t call = 0;
  int64_t slot = 0;
  const nlohmann::json* tensor = nullptr;  // Keras 3 describes it.
};

std::vector<Reference> ReferencesIn(const nlohmann::json& value);

// About the memory that a copy would take.
constexpr uint64_t kBytesPerValue = 32;
uint64_t WeightOf(const nlohmann::json& value);

}  // namespace loupe::graph
