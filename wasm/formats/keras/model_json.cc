#include "formats/keras/model_json.h"

#include <algorithm>

namespace loupe::graph {
namespace {

using nlohmann::json;

constexpr int kMostNesting = 200;
constexpr int64_t kMostSlots = 4096;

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

}  // namespace

json ParsePythonJson(Bytes text) { return json::parse(Standardised(text), nullptr, false); }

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

std::vector<Reference> ReferencesIn(const json& value) {
  std::vector<Reference> found;
  FindReferences(value, found);
  return found;
}

uint64_t WeightOf(const json& value) {
  uint64_t bytes = kBytesPerValue + TextIn(value).size();
  for (auto part = value.begin(); value.is_structured() && part != value.end(); ++part) {
    bytes += (value.is_object() ? part.key().size() : 0) + WeightOf(*part);
  }
  return bytes;
}

}  // namespace loupe::graph
