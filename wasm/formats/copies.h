// Files by the names that they had before a download numbered them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "base/result.h"
#include "formats/finding.h"

namespace loupe {

// The paths of one file's downloads by their numbers, where 0 is the one without.
using Copies = std::map<uint32_t, std::string>;

// By the path without its number.
using CopiesByName = std::map<std::string, Copies>;

// `plain` is `path` without the endings that do not count.
void AddCopy(std::string_view plain, const std::string& path, CopiesByName& copies);

// Adds the neighbours for whose path without a number `belongs` holds. Of several downloads of one
// of them, it takes only that with the number of `name`, if there is such a one.
void AddSameDownload(const std::string& name, const Paths& neighbours,
                     const std::function<bool(Bytes)>& belongs, Paths& companions);

// The notice for a copy that is passed over.
Problem OtherCopy(const std::string& path, const std::string& kept);

}  // namespace loupe
