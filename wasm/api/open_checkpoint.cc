#include "api/open_checkpoint.h"

#include <set>

#include "base/text.h"

namespace loupe {
namespace {

struct ReportedDamage {
  std::set<std::string> messages;
};

}  // namespace

Result<const Checkpoint*> CheckpointOf(Unit& unit) {
  if (unit.plan().kind != UnitKind::kCheckpoint || unit.files().empty()) {
    throw std::out_of_range("no such checkpoint");
  }
  std::optional<Checkpoint>& kept = unit.Kept<Checkpoint>();
  if (kept) return &*kept;
  std::vector<const File*> files;
  for (const File& file : unit.files()) files.push_back(&file);
  Result<Checkpoint> opened = OpenCheckpoint(files);
  if (!opened) return opened.problem();
  kept = std::move(*opened);
  return &*kept;
}

Result<const BundleEntry*> EntryOf(const Checkpoint& checkpoint, const std::string& key) {
  if (const BundleEntry* entry = checkpoint.bundle.Find(key)) return entry;
  for (const BundleEntry& entry : checkpoint.bundle.entries) {
    if (!IsUtf8(entry.key) && ToUtf8(entry.key) == key) return &entry;
  }
  return BadRequest("This checkpoint has no tensor " + Quoted(key) + ".");
}

void ReportDamage(Unit& unit, const Problem& problem) {
  std::optional<ReportedDamage>& reported = unit.Kept<ReportedDamage>();
  if (!reported) reported.emplace();
  const auto is_new = [&](const Problem& p) {
    return reported->messages.insert(p.path + p.message).second;
  };
  if (const std::optional<Checkpoint>& opened = unit.Kept<Checkpoint>()) {
    for (const Problem& known : opened->problems) is_new(known);
  }
  if (is_new(problem)) unit.Report(problem);
}

}  // namespace loupe
