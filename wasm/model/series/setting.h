// The value of a hyperparameter, or of anything else in a config.
#pragma once

#include <string>
#include <vector>

#include "base/bytes.h"

namespace loupe {

// Whoever makes one bounds how deeply it nests.
struct Setting {
  enum class Kind { kNull, kBool, kNumber, kText, kList, kMapping };

  static Setting OfBool(bool value) { return {Kind::kBool, value ? "true" : "false"}; }
  static Setting OfText(Bytes text) { return {Kind::kText, std::string(text)}; }
  static Setting OfNumber(double number);

  // Takes decimal digits after an optional sign, and keeps them all in `text`.
  static Setting OfInteger(Bytes digits);

  // Of a mapping. Null if it has no such member.
  Setting* Find(Bytes name);

  // For people: 0.001, adam, true, None, [1, 2] or {a: 1}. Links hold filters in this spelling.
  std::string Spelled() const;

  // A number that is not finite becomes the string "NaN", "Infinity" or "-Infinity".
  std::string AsJson() const;

  Kind kind = Kind::kNull;
  std::string text;  // Exact. For a mapping, the class of the object that it stands for, if any.
  double number = 0;
  std::vector<Setting> items;  // Of a list, or the members of a mapping.
  std::string key;             // Set if it is a member of a mapping.
};

}  // namespace loupe
