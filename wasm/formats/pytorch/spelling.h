// The plain values of a pickle as Python prints them.
#pragma once

#include <string>

#include "formats/pytorch/pickle.h"

namespace loupe::pytorch {

// None, a bool, a number or text.
bool IsPlain(const Pickled& value);

// Whether Spelled() gives all of its digits.
bool IsSpelledInteger(const Pickled& value);

// Of a plain value, or of a tuple or list of them. It is valid UTF-8, and cut short if it is long.
std::string Spelled(const Pickled& value);

}  // namespace loupe::pytorch
