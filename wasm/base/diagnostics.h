#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/result.h"

namespace loupe {

// The problems met while reading. Repeats of a code in one file fold into the first, with a count.
class Diagnostics {
 public:
  void Report(Problem problem) {
    auto [entry, is_new] = positions_.try_emplace({problem.code, problem.path}, problems_.size());
    if (is_new) {
      problems_.push_back(std::move(problem));
    } else {
      problems_[entry->second].count += problem.count;
    }
  }

  const std::vector<Problem>& problems() const { return problems_; }

 private:
  std::vector<Problem> problems_;
  std::map<std::pair<std::string, std::string>, size_t> positions_;
};

}  // namespace loupe
