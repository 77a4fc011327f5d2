#include "formats/weight_files/candidates.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "formats/weight_files/kind.h"
#include "formats/weight_files/signs.h"

namespace loupe {
namespace {

// A group is the files of one ending that lie equally deep below one folder.
using FileGroup = std::vector<const std::string*>;

constexpr size_t kMostUnsampledFiles = 100;
constexpr size_t kMostGroupLevels = 4;
constexpr size_t kMostLookedAtInFolder = 1000;

// The folder that lies `levels` above the file, or the root.
Bytes AncestorOf(Bytes path, size_t levels) {
  for (; levels > 0; --levels) {
    const size_t slash = path.rfind('/');
    path = path.substr(0, slash == Bytes::npos ? 0 : slash);
  }
  return path;
}

struct GroupSample {
  size_t in_a_format = 0;
  size_t like_weights = 0;
};

GroupSample SampleOf(const FileGroup& group, Heads& heads) {
  GroupSample sample;
  for (size_t quarter = 1; quarter <= 3; ++quarter) {
    const std::string& path = *group[group.size() * quarter / 4];
    const Bytes head = heads.Of(path).value_or("");
    const bool is_in_format = KindOfWeightFile(path, head).has_value();
    sample.in_a_format += is_in_format;
    sample.like_weights += IsNamedAsCheckpoint(path) || (is_in_format && MentionsWeights(head));
  }
  return sample;
}

// Of a data set, only the few files that are named like a model are kept.
void SiftGroup(const FileGroup& group, Heads& heads, FileGroup& kept,
               std::vector<Problem>& passed_over) {
  const GroupSample sample = SampleOf(group, heads);
  if (sample.like_weights >= 2) return void(kept.insert(kept.end(), group.begin(), group.end()));
  FileGroup named;
  for (const auto is_named : {MayBeNamedAsCheckpoint, IsNamedAsCheckpoint}) {
    named.clear();
    for (const std::string* path : group) {
      if (is_named(*path)) named.push_back(path);
    }
    if (named.size() <= kMostUnsampledFiles) break;
  }
  kept.insert(kept.end(), named.begin(), named.end());
  if (sample.in_a_format == 0) return;
  const auto [first, unused] =
      std::mismatch(group.begin(), group.end(), named.begin(), named.end());
  passed_over.push_back({"not_searched", **first, 0,
                         "seems to be one of the samples of a data set, and was not looked into. "
                         "Open it by itself if it holds weights.",
                         group.size() - named.size()});
}

}  // namespace

bool IsCacheMarker(const std::string& path) {
  return path.starts_with(".no_exist/") || path.find("/.no_exist/") != std::string::npos;
}

WeightCandidates FindWeightCandidates(const Paths& paths, Heads& heads) {
  WeightCandidates found;
  FileGroup open;
  for (const std::string& path : paths) {
    const Bytes ending = WeightEndingOf(path);
    if (ending.empty() || IsCacheMarker(path)) continue;
    ending == ".safetensors" ? found.paths.push_back(path) : open.push_back(&path);
  }
  FileGroup kept;
  for (size_t level = 1; level <= kMostGroupLevels; ++level) {
    std::map<std::tuple<Bytes, Bytes, size_t>, FileGroup> groups;
    for (const std::string* path : std::exchange(open, {})) {
      groups[{AncestorOf(*path, level), WeightEndingOf(*path), std::ranges::count(*path, '/')}]
          .push_back(path);
    }
    for (const auto& [key, group] : groups) {
      if (group.size() > kMostUnsampledFiles) {
        SiftGroup(group, heads, kept, found.passed_over);
      } else {
        open.insert(open.end(), group.begin(), group.end());
      }
    }
  }
  kept.insert(kept.end(), open.begin(), open.end());

  std::map<Bytes, FileGroup> by_folder;
  for (const std::string* path : kept) by_folder[AncestorOf(*path, 1)].push_back(path);
  for (const auto& [folder, files] : by_folder) {
    const size_t taken = std::min(files.size(), kMostLookedAtInFolder);
    for (size_t i = 0; i < taken; ++i) found.paths.push_back(*files[i]);
    if (taken == files.size()) continue;
    found.passed_over.push_back({"not_searched", *files[taken], 0,
                                 "was not looked into, since its folder has over " +
                                     WithCommas(kMostLookedAtInFolder) +
                                     " such files. Open it by itself if it holds weights.",
                                 files.size() - taken});
  }
  return found;
}

}  // namespace loupe
