// Medians without a branch. On noise, a sort guesses half of its branches wrongly.
#pragma once

#include <cstddef>

#include "model/tensor/lanes.h"

namespace loupe {

inline double MedianOfThree(const double* at) {
  const Doubles2 first{at[0]};
  const Doubles2 second{at[1]};
  return Higher(Lower(first, second), Lower(Higher(first, second), Doubles2{at[2]}))[0];
}

// Each takes values that lie `stride` apart, none of which is NaN.
inline double MedianOfFour(const double* at, size_t stride = 1) {
  const Doubles2 first{at[0], at[stride]};
  const Doubles2 second{at[2 * stride], at[3 * stride]};
  const Doubles2 lows = Lower(first, second);
  const Doubles2 highs = Higher(first, second);
  return Higher(lows, Doubles2{lows[1], lows[0]})[0] / 2 +
         Lower(highs, Doubles2{highs[1], highs[0]})[0] / 2;
}

inline double MedianOfEight(const double* at, size_t stride = 1) {
  const auto pair = [&](size_t i) { return Doubles2{at[i * stride], at[(i + 4) * stride]}; };
  const auto order = [](Doubles2& low, Doubles2& high) {
    const Doubles2 lower = Lower(low, high);
    high = Higher(low, high);
    low = lower;
  };
  const auto swapped = [](Doubles2 lanes) { return Doubles2{lanes[1], lanes[0]}; };
  // Each lane is sorted. The lower half of all is then the lower of each value and its opposite.
  Doubles2 a = pair(0);
  Doubles2 b = pair(1);
  Doubles2 c = pair(2);
  Doubles2 d = pair(3);
  order(a, b);
  order(c, d);
  order(a, c);
  order(b, d);
  order(b, c);
  const Doubles2 fourth = Higher(Lower(a, swapped(d)), Lower(b, swapped(c)));
  const Doubles2 fifth = Lower(Higher(a, swapped(d)), Higher(b, swapped(c)));
  return Higher(fourth, swapped(fourth))[0] / 2 + Lower(fifth, swapped(fifth))[0] / 2;
}

}  // namespace loupe
