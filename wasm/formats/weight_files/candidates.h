// Which files of a folder are looked into for weights. Each look costs a read, and a data set of
// 50,000 .npz or .pt samples must not become as many checkpoints.
#pragma once

#include <string>
#include <vector>

#include "formats/finding.h"

namespace loupe {

struct WeightCandidates {
  std::vector<std::string> paths;
  std::vector<Problem> passed_over;  // One for each group of files that was left out.
};

// Goes by the endings of `paths`, and by the heads of a few files of each large group. Until those
// have been fetched, the group is left out.
WeightCandidates FindWeightCandidates(const Paths& paths, Heads& heads);

// Hugging Face's cache notes a file that a repository lacks by an empty one of its name.
bool IsCacheMarker(const std::string& path);

}  // namespace loupe
