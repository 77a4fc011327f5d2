// What a tensor's name says that it is for, where its file does not.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/weights/weights.h"

namespace loupe {

// The runs of ASCII letters in `name`, in lower case. A capital after a small letter begins a word.
std::vector<std::string> WordsOf(std::string_view name);

// `list` has a space at either end of each of its words.
bool IsAmong(std::string_view word, std::string_view list);
bool HasWordAmong(std::string_view name, std::string_view list);

// Whether a word is the name of a metric, such as "loss" or "acc".
bool IsMetricWord(std::string_view word);

// The entry's own role, unless its `path` shows that it is an optimizer's, or is bookkeeping such
// as a best loss. A matrix is never bookkeeping: callbacks also keep averages of the weights.
TensorRole RoleOf(const WeightEntry& entry, std::string_view path);

// Whether the path is that of an attention mask, which is full of infinities on purpose.
bool IsMask(std::string_view path);

}  // namespace loupe
