// Groups the repeated downloads of a file, such as "a.index" and "a (1).index": see
// base/download_mark.h.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "base/result.h"
#include "formats/finding.h"

namespace loupe {

// The paths of one file's downloads, by the number in their mark. 0 stands for no mark.
using Copies = std::map<uint32_t, std::string>;

// Keyed by the path without its mark.
using CopiesByName = std::map<std::string, Copies>;

// Adds `path` to `copies` under the name `plain`, which is `path` less any ending to ignore, such
// as ".gz".
void AddCopy(std::string_view plain, const std::string& path, CopiesByName& copies);

// Adds to `companions` each of `neighbours` whose path, without its mark, satisfies `belongs`. Of
// several downloads of one file it takes only the one with the same number as `name`, or all if
// none has that number.
void AddSameDownload(const std::string& name, const Paths& neighbours,
                     const std::function<bool(Bytes)>& belongs, Paths& companions);

// The problem to report for `path`, which is not read because `kept` is.
Problem OtherCopy(const std::string& path, const std::string& kept);

}  // namespace loupe
