#include "model/series/setting.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "rpc/json.h"

namespace loupe {

Setting Setting::OfNumber(double number) {
  Setting setting{Kind::kNumber, "", number};
  if (std::isfinite(number)) {
    AppendDouble(setting.text, number);
  } else {
    setting.text = SpellNonFinite(number);
  }
  return setting;
}

Setting Setting::OfInteger(Bytes digits) {
  const size_t first = digits.find_first_not_of("+-0");
  if (first == Bytes::npos) return OfNumber(0);
  const std::string text = (digits[0] == '-' ? "-" : "") + std::string(digits.substr(first));
  const double number = std::strtod(text.c_str(), nullptr);
  return std::isfinite(number) ? Setting{Kind::kNumber, text, number} : OfText(text);
}

Setting* Setting::Find(Bytes name) {
  const auto member = std::ranges::find(items, name, &Setting::key);
  return kind != Kind::kMapping || member == items.end() ? nullptr : &*member;
}

std::string Setting::Spelled() const {
  if (kind == Kind::kNull) return "None";
  if (kind != Kind::kList && kind != Kind::kMapping) return text;
  std::string all;
  for (const Setting& item : items) {
    if (&item != items.data()) all += ", ";
    if (kind == Kind::kMapping) all += item.key + ": ";
    all += item.Spelled();
  }
  return kind == Kind::kList ? "[" + all + "]" : text + "{" + all + "}";
}

std::string Setting::AsJson() const {
  std::string json;
  if (kind == Kind::kNull) return "null";
  if (kind == Kind::kText || !std::isfinite(number)) {
    AppendQuoted(json, text);
    return json;
  }
  if (kind != Kind::kList && kind != Kind::kMapping) return text;
  for (const Setting& item : items) {
    if (&item != items.data()) json += ',';
    if (kind == Kind::kMapping) {
      AppendQuoted(json, item.key);
      json += ':';
    }
    json += item.AsJson();
  }
  return kind == Kind::kList ? "[" + json + "]" : "{" + json + "}";
}

}  // namespace loupe
