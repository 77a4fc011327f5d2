// Finds TensorBoard's event files. formats/training/ decides which training each folder belongs to.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/finding.h"

namespace loupe {

// What TensorBoard calls a run.
struct EventFolder {
  std::vector<std::string> files;  // In reading order. A profile alone leaves it empty.
  std::vector<PluginAssets> assets;
  std::vector<Problem> problems;
};

// By path, every folder that directly holds an event file.
std::map<std::string, EventFolder> FindEventFolders(const Paths& paths, Heads& heads);

// The tags of the summaries in the whole records at the start of an event file, repeats included.
std::vector<std::string> FirstTagsIn(Bytes head);

}  // namespace loupe
