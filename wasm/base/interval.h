#pragma once

#include "base/reflect.h"

namespace loupe {

// A closed interval: it includes both ends.
struct Interval {
  double from = 0;
  double to = 0;
  LOUPE_FIELDS(Interval, from, to)
};

}  // namespace loupe
