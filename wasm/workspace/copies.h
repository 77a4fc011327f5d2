// Files by the names that they had before a download numbered them.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/result.h"
#include "workspace/finders.h"

namespace loupe {

// The paths of one file's downloads by their numbers, where 0 is the one without.
using Copies = std::map<uint32_t, std::string>;

// By the path without its number.
using CopiesByName = std::map<std::string, Copies>;

// `plain` is `path` without the endings that do not count.
void AddCopy(std::string_view plain, const std::string& path, CopiesByName& copies);

// The notice for a copy that is passed over.
Problem OtherCopy(const std::string& path, const std::string& kept);

}  // namespace loupe
