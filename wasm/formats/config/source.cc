#include "formats/config/source.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "formats/config/parsers.h"
#include "model/training/secrets.h"
#include "rpc/json.h"

namespace loupe {
namespace {

using Syntax = ConfigSource::Syntax;

bool BeginsAsJsonObject(Bytes text) {
  const size_t brace = text.find_first_not_of(" \t\r\n");
  if (brace == Bytes::npos || text[brace] != '{') return false;
  const size_t quote = text.find_first_not_of(" \t\r\n", brace + 1);
  return quote != Bytes::npos && text[quote] == '"';
}

Result<Setting> ParseSettings(Bytes text, Syntax syntax) {
  if (text.size() > kMaxConfigBytes) {
    return BadConfig("it has " + Counted(text.size(), "byte") + ", and the limit is " +
                     WithCommas(kMaxConfigBytes));
  }
  if (syntax == Syntax::kTableSummary) return ParseParamTable(text).value_or(Setting{});
  if (syntax == Syntax::kJsonSummary && !BeginsAsJsonObject(text)) return Setting{};
  if (!IsUtf8(text)) {
    size_t line = 1;
    for (const Bytes one : Split(text, "\n")) {
      if (!IsUtf8(one)) break;
      ++line;
    }
    return BadConfig("the text is not UTF-8, and must be saved as that", 0, line);
  }
  return syntax == Syntax::kYaml ? ParseYamlConfig(text) : ParseJsonConfig(text);
}

// Returns false if there are too many keys, or they are too long.
bool AddMembers(Setting& mapping, const std::string& prefix, const std::string& name,
                ConfigSource& source, size_t& key_bytes) {
  for (Setting& member : mapping.items) {
    const std::string key = prefix + member.key;
    if ((key_bytes += key.size()) > kMaxConfigBytes) return false;
    if (member.kind != Setting::Kind::kMapping) {
      source.Add(key, std::move(member), name);
    } else {
      if (!member.text.empty()) source.Add(key, Setting::OfText(member.text), name);
      if (!AddMembers(member, key + ".", name, source, key_bytes)) return false;
    }
    if (source.entries.size() > kMaxConfigKeys) return false;
  }
  return true;
}

bool HasSecret(Bytes text) { return WithSecretsMasked(text) != text; }

bool HasSecretInComment(Bytes yaml) {
  return std::ranges::any_of(Split(yaml, "\n"), [](Bytes line) {
    const size_t hash = line.starts_with('#') ? 0 : line.find(" #");
    return hash != Bytes::npos && HasSecret(line.substr(hash));
  });
}

std::string MaskTable(Bytes text) {
  std::string masked;
  for (const Bytes line : Split(text, "\n")) {
    std::string row(line);
    std::optional<Setting> cells = ParseParamTable("|param|value|\n|-|-|\n" + row);
    for (Setting& cell : cells->items) {
      for (const std::string& secret : MaskSecrets(cell.key, cell)) {
        row.replace(row.rfind(secret), secret.size(), cell.text);
      }
    }
    masked += WithSecretsMasked(row) + '\n';
  }
  masked.pop_back();
  return masked;
}

// Only the whole document tells that a string in a list, or under "secrets", is one.
std::string MaskJson(Bytes text) {
  std::set<std::string> secrets;
  if (Result<Setting> root = ParseSettings(text, Syntax::kJsonSummary)) {
    for (std::string& secret : MaskSecrets("", *root)) secrets.insert(std::move(secret));
  }
  std::string masked;
  size_t copied = 0;
  for (size_t open = text.find('"'); !secrets.empty() && open != Bytes::npos;) {
    size_t close = open + 1;
    while (text[close] != '"') close += text[close] == '\\' ? 2 : 1;
    const std::string string = ParseJsonConfig(text.substr(open, close + 1 - open))->text;
    const bool is_key = text[text.find_first_not_of(" \t\r\n", close + 1)] == ':';
    if (!is_key && secrets.contains(string)) {
      masked.append(text.substr(copied, open + 1 - copied)).append(kMask);
      copied = close;
    }
    open = text.find('"', close + 1);
  }
  return WithSecretsMasked(masked.append(text.substr(copied)));
}

}  // namespace

ConfigSource ConfigSource::Parse(Bytes text, Syntax syntax, const std::string& name, Bytes prefix) {
  Result<Setting> root = ParseSettings(text, syntax);
  ConfigSource source;
  size_t key_bytes = 0;
  if (!root) {
    source = Failed(root.problem(), name);
  } else if (root->kind != Setting::Kind::kMapping && root->kind != Setting::Kind::kNull) {
    source = Failed(BadConfig("it holds a list or one value, and not keys with values"), name);
  } else if (!AddMembers(*root, std::string(prefix), name, source, key_bytes)) {
    source = Failed(BadConfig("it has more than " + WithCommas(kMaxConfigKeys) +
                              " keys, or 4 MiB of them, which is the limit"),
                    name);
  }
  source.has_stray_secret = source.entries.empty()
                                ? HasSecret(text)
                                : syntax == Syntax::kYaml && HasSecretInComment(text);
  return source;
}

ConfigSource ConfigSource::Failed(Problem problem, const std::string& name) {
  problem.path = name;
  return {.problem = std::move(problem)};
}

void ConfigSource::Add(std::string key, Setting value, const std::string& name) {
  const bool is_secret = !MaskSecrets(key, value).empty();
  if (value.kind == Setting::Kind::kMapping) value = Setting::OfText(value.Spelled());
  entries.push_back({std::move(key), value.AsJson(), value.Spelled(), {}, is_secret, name});
  if (value.kind == Setting::Kind::kNumber) entries.back().number = value.number;
}

std::string MaskSummaryText(Bytes text, Syntax syntax) {
  if (text.size() > kMaxConfigBytes) return WithSecretsMasked(text);
  return syntax == Syntax::kTableSummary ? MaskTable(text) : MaskJson(text);
}

}  // namespace loupe
