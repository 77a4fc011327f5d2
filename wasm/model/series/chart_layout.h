// The charts that a program asked for through the custom_scalars plugin.
#pragma once

#include <string>
#include <vector>

#include "base/reflect.h"

namespace loupe {

struct MarginTags {
  std::string value;
  std::string lower;
  std::string upper;
  LOUPE_FIELDS(MarginTags, value, lower, upper)
};

struct LayoutChart {
  std::string title;
  std::vector<std::string> patterns;  // Each is matched against the start of every tag.
  std::vector<MarginTags> margins;
  LOUPE_FIELDS(LayoutChart, title, patterns, margins)
};

struct LayoutCategory {
  std::string title;
  bool is_closed = false;
  std::vector<LayoutChart> charts;
  LOUPE_FIELDS(LayoutCategory, title, is_closed, charts)
};

}  // namespace loupe
