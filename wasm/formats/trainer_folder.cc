#include "formats/trainer_folder.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <deque>

#include "base/sort.h"
#include "base/text.h"
#include "formats/registry.h"
#include "model/weights/weights.h"

namespace loupe {
namespace {

// The one that the Trainer would load comes first.
constexpr std::array<Bytes, 6> kTrainerModelFiles = {
    "model.safetensors",         "model.safetensors.index.json",
    "pytorch_model.bin",         "pytorch_model.bin.index.json",
    "adapter_model.safetensors", "adapter_model.bin"};

constexpr Bytes kTrainerStateFile = "trainer_state.json";

bool IsOptimizerFile(Bytes name) { return name == "optimizer.pt" || name == "optimizer.bin"; }

bool IsTrainerCompanion(Bytes name) {
  return IsOptimizerFile(name) || name == "scheduler.pt" || name == "scheduler.bin" ||
         name == "scaler.pt" || (name.starts_with("rng_state") && name.ends_with(".pth"));
}

struct JoinedEntry : WeightEntry {
  const Weights* part = nullptr;
  const WeightEntry* own = nullptr;
  uint32_t first_shard = 0;  // Of its part, among those of all parts.
};

// The tensors of several checkpoints, which it borrows. Each keeps its key, unless that is taken.
class JoinedWeights final : public Weights {
 public:
  // The paths of the part's tensors begin with `scope`, which is empty for the model.
  void Add(const Weights& part, const std::string& scope, TensorRole role) {
    const std::string prefix = scope.empty() ? "" : scope + ".";
    if (scope.empty()) {
      path = part.path;
      metadata = part.metadata;
    }
    for (const WeightEntry& own : part.entries) {
      JoinedEntry entry{own, &part, &own, shard_count};
      if (!scope.empty()) {
        entry.readable_name = prefix + own.name();
        entry.role = role;
      }
      entry.lacks_checksum = !part.HasChecksum(own);
      while (stored_.contains(entry.key)) entry.key.insert(0, scope + ".");
      stored_.emplace(entry.key, entry);
    }
    for (const PlainValue& value : part.plain_values) {
      if (role != TensorRole::kBookkeeping)
        plain_values.push_back({prefix + value.key, value.text, value.number});
    }
    for (const PickleGlobal& global : part.globals) {
      if (std::ranges::count(globals, global.name, &PickleGlobal::name) == 0)
        globals.push_back(global);
    }
    if (role != TensorRole::kBookkeeping) omitted_plain_values += part.omitted_plain_values;
    shard_count += part.shard_count;
    has_checksums |= part.has_checksums;
    problems.insert(problems.end(), part.problems.begin(), part.problems.end());
    if (!why_incomplete) why_incomplete = part.why_incomplete;
  }

  void Finish() {
    for (const auto& [key, entry] : stored_) entries.emplace_back(entry);
    Sort(globals, {}, &PickleGlobal::name);
  }

  std::unique_ptr<TensorStream> Stream(const WeightEntry& entry) const override {
    return Joined(entry).part->Stream(*Joined(entry).own);
  }

  TensorStorage StorageOf(const WeightEntry& entry) const override {
    TensorStorage storage = Joined(entry).part->StorageOf(*Joined(entry).own);
    storage.start.first += Joined(entry).first_shard;
    return storage;
  }

  std::optional<Problem> CheckCrc32c(const WeightEntry& entry, uint32_t crc) const override {
    return Joined(entry).part->CheckCrc32c(*Joined(entry).own, crc);
  }

 private:
  static const JoinedEntry& Joined(const WeightEntry& entry) {
    return static_cast<const JoinedEntry&>(entry);
  }

  Result<Tensor> ReadRange(const WeightEntry& entry, uint64_t first,
                           uint64_t count) const override {
    return Joined(entry).part->ReadElements(*Joined(entry).own, first, count);
  }

  std::map<std::string, JoinedEntry> stored_;
};

// The step, the epoch and the best metric. They stand before the history, which may be long.
Result<std::vector<PlainValue>> ReadTrainerProgress(const File& state) {
  const auto size = static_cast<size_t>(std::min<uint64_t>(state.size(), kHeadBytes));
  std::vector<PlainValue> values;
  if (size == 0) return values;
  ASSIGN_OR_RETURN(const SharedBytes head, state.Read(0, size));
  const Bytes start = head.bytes.substr(0, head.bytes.find("\"log_history\""));
  for (const char* key : {"global_step", "epoch", "best_metric"}) {
    const std::string label = std::string("\"") + key + "\":";
    const size_t at = start.find(label);
    if (at == Bytes::npos) continue;
    const std::string rest(start.substr(at + label.size()));
    char* end = nullptr;
    const double number = std::strtod(rest.c_str(), &end);
    if (end == rest.c_str() || *end == '\0') continue;
    const size_t first = rest.find_first_not_of(" \t\r\n");
    values.push_back({key, rest.substr(first, end - rest.c_str() - first), number});
  }
  return values;
}

class TrainerFolderReader final : public RangeReader {
 public:
  explicit TrainerFolderReader(Diagnostics& diagnostics)
      : RangeReader(diagnostics), diagnostics_(diagnostics) {}

  void SetPlan(const UnitPlan& plan) override {
    Reset();
    parts_ = plan.parts;
  }

  Result<const Weights*> weights() override {
    if (joined_ || parts_.empty()) return joined_.get();
    while (readers_.size() < parts_.size()) readers_.push_back(ReaderOf(parts_[readers_.size()]));
    auto joined = std::make_unique<JoinedWeights>();
    bool is_pending = false;
    for (const File* file : files()) {
      if (FileNameOf(file->path()) != kTrainerStateFile) continue;
      const Result<std::vector<PlainValue>> progress = ReadTrainerProgress(*file);
      if (progress) joined->plain_values = *progress;
      is_pending |= !progress && IsPending(progress.problem());
    }
    for (size_t i = 0; i < parts_.size(); ++i) {
      const Result<const Weights*> part = readers_[i] ? readers_[i]->weights() : nullptr;
      const Bytes name = FileNameOf(parts_[i].name);
      if (!part && IsPending(part.problem())) {
        is_pending = true;
      } else if (part && *part != nullptr) {
        joined->Add(**part, i == 0 ? "" : std::string(name.substr(0, name.rfind('.'))),
                    i == 0                  ? TensorRole::kParameter
                    : IsOptimizerFile(name) ? TensorRole::kOptimizerState
                                            : TensorRole::kBookkeeping);
      } else {
        if (!part) joined->problems.push_back(part.problem());
        if (!joined->why_incomplete) joined->why_incomplete = ToUtf8(name) + " cannot be read";
      }
    }
    if (is_pending) return Pending();
    joined->separator = '.';
    joined->Finish();
    joined_ = std::move(joined);
    return joined_.get();
  }

  void Reset() override {
    joined_.reset();
    readers_.clear();
    plans_.clear();
  }

  std::vector<Problem> Problems() const override {
    return joined_ ? joined_->problems : std::vector<Problem>();
  }

 private:
  // Null if the part has no format.
  std::unique_ptr<UnitReader> ReaderOf(const PartPlan& part) {
    const Format* format = FindFormat(part.format);
    if (format == nullptr || format == &kTrainerFolderFormat) return nullptr;
    std::unique_ptr<UnitReader> reader = format->open(diagnostics_);
    reader->SetPlan(plans_.emplace_back(UnitPlan{UnitKind::kCheckpoint, part.name, part.files}));
    for (const std::string& path : part.files) {
      const auto file = std::ranges::find(files(), path, &File::path);
      if (file != files().end()) reader->AddFile(**file);
    }
    return reader;
  }

  Diagnostics& diagnostics_;
  std::vector<PartPlan> parts_;

  // Each of these borrows from the one above it.
  std::deque<UnitPlan> plans_;
  std::vector<std::unique_ptr<UnitReader>> readers_;
  std::unique_ptr<JoinedWeights> joined_;
};

void AddPart(const UnitPlan& part, UnitPlan& whole) {
  whole.parts.push_back({part.name, part.format, part.files});
  whole.files.insert(whole.files.end(), part.files.begin(), part.files.end());
  whole.problems.insert(whole.problems.end(), part.problems.begin(), part.problems.end());
}

}  // namespace

const Format kTrainerFolderFormat = {.name = "trainer_folder",
                                     .open = MakeReader<TrainerFolderReader>};

void JoinTrainerFolders(const Paths& paths, Discovery& found) {
  std::map<std::string, std::map<Bytes, const UnitPlan*>> folders;
  for (const UnitPlan& unit : found.units) {
    if (unit.kind == UnitKind::kCheckpoint)
      folders[FolderOf(unit.name)][FileNameOf(unit.name)] = &unit;
  }
  std::vector<UnitPlan> wholes;
  Paths taken;
  for (const auto& [folder, units] : folders) {
    const auto model = std::ranges::find_if(
        kTrainerModelFiles, [&known = units](Bytes name) { return known.contains(name); });
    if (model == kTrainerModelFiles.end()) continue;
    UnitPlan whole{.kind = UnitKind::kCheckpoint,
                   .name = folder,
                   .format = std::string(kTrainerFolderFormat.name)};
    AddPart(*units.at(*model), whole);
    for (const auto& [name, unit] : units) {
      if (IsTrainerCompanion(name)) AddPart(*unit, whole);
    }
    // A job that dies while it saves leaves an optimizer that is no checkpoint at all.
    const std::string inside = folder == "." ? "" : folder + "/";
    for (const Problem& problem : found.problems) {
      const Bytes name = FileNameOf(problem.path);
      if (IsOptimizerFile(name) && FolderOf(problem.path) == folder && !units.contains(name)) {
        whole.parts.push_back({problem.path});
      }
    }
    const std::string state = inside + std::string(kTrainerStateFile);
    if (paths.contains(state)) {
      whole.files.push_back(state);
    } else if (whole.parts.size() == 1) {
      continue;
    }
    for (const PartPlan& part : whole.parts) taken.insert(part.name);
    wholes.push_back(std::move(whole));
  }
  std::erase_if(found.units, [&taken](const UnitPlan& unit) {
    return unit.kind == UnitKind::kCheckpoint && taken.contains(unit.name);
  });
  found.units.insert(found.units.end(), wholes.begin(), wholes.end());
}

}  // namespace loupe
