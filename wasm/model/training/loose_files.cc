#include "model/training/loose_files.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/sort.h"

namespace loupe {
namespace {

// What one file has of one scalar.
struct Reach {
  uint32_t count = 0;
  double first_step = 0;
  double last_step = 0;
};

struct LooseFile {
  uint32_t file = 0;
  double began_at = INFINITY;
  double ended_at = -INFINITY;
  std::map<Bytes, Reach> scalars;
};

std::vector<LooseFile> Describe(const Run& log, const std::vector<uint32_t>& files) {
  std::map<uint32_t, LooseFile> by_file;
  for (const uint32_t file : files) by_file[file].file = file;
  for (uint32_t id = 0; id < log.series.size(); ++id) {
    const Series& series = log.series[id];
    if (!series.metadata || !series.metadata->is_scalar()) continue;
    for (const Stretch& stretch : series.Stretches()) {
      LooseFile& file = by_file[log.sessions[stretch.session].file];
      Reach& reach = file.scalars[series.tag()];
      if (reach.count == 0) reach.first_step = static_cast<double>(series.step(stretch.begin));
      reach.last_step = static_cast<double>(series.step(stretch.end - 1));
      reach.count += stretch.end - stretch.begin;
      file.began_at = std::fmin(file.began_at, series.wall_time(stretch.begin));
      file.ended_at = std::fmax(file.ended_at, series.wall_time(stretch.end - 1));
    }
  }
  std::vector<LooseFile> described;
  described.reserve(by_file.size());
  for (auto& [file, facts] : by_file) described.push_back(std::move(facts));
  Sort(described, {}, &LooseFile::began_at);
  return described;
}

bool Continues(const LooseFile& earlier, const LooseFile& later) {
  const auto most_logged = std::ranges::max_element(
      later.scalars, {}, [](const auto& entry) { return entry.second.count; });
  if (most_logged == later.scalars.end() || later.began_at < earlier.ended_at) return false;
  const auto known = earlier.scalars.find(most_logged->first);
  const auto [count, first, last] = most_logged->second;
  if (known == earlier.scalars.end() || count < 2) return false;
  // A job that starts afresh logs first at step 0, or after one interval.
  const double interval = (last - first) / (count - 1);
  const Reach& before = known->second;
  return first > 1.5 * interval && first > before.first_step &&
         first <= before.last_step + 2 * interval;
}

}  // namespace

std::vector<std::vector<uint32_t>> ChainsOf(const Run& log, const std::vector<uint32_t>& files) {
  const std::vector<LooseFile> described = Describe(log, files);
  std::vector<std::vector<uint32_t>> chains;
  std::vector<const LooseFile*> ends;
  for (const LooseFile& file : described) {
    size_t chain = ends.size();
    for (size_t i = 0; i < ends.size(); ++i) {
      const bool is_nearer = chain == ends.size() || ends[i]->ended_at > ends[chain]->ended_at;
      if (is_nearer && Continues(*ends[i], file)) chain = i;
    }
    if (chain == ends.size()) {
      chains.emplace_back();
      ends.emplace_back();
    }
    chains[chain].push_back(file.file);
    ends[chain] = &file;
  }
  Sort(chains);
  return chains;
}

}  // namespace loupe
