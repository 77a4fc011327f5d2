// Numbers as a finding's sentences spell them.
#pragma once

#include <string>

namespace loupe {

// Three digits, as in "0.0123", "1,230" and "8.4e+06". Also "NaN", "Inf" and "-Inf".
std::string Rounded(double value);

// "step 1,200".
std::string StepPhrase(double step);

// "0.4 s", "45 min", "2.5 h".
std::string Lasting(double seconds);

}  // namespace loupe
