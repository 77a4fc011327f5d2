// A projector's unit is its config, the files that the config names, and the lists of the
// checkpoints near it.
#include <algorithm>

#include "base/download_mark.h"
#include "base/proto_text.h"
#include "formats/copies.h"
#include "formats/format.h"
#include "formats/tf_projector/config.h"
#include "formats/tf_projector/config_paths.h"
#include "io/plain_text.h"

namespace loupe {
namespace {

struct NamedFiles {
  std::vector<std::string> paths;  // As they are written.
  bool needs_checkpoint = false;
};

// A config that cannot be parsed names none, and its unit says why.
NamedFiles FilesNamedIn(Bytes config) {
  std::string text;
  TextDecoder().Append(config, text);
  const Result<TextField> message = ParseProtoText(text);
  NamedFiles named;
  if (!message) return named;
  for (const TextField* embedding : message->All("embeddings")) {
    named.needs_checkpoint |= embedding->Text("tensor_path").empty();
    named.paths.push_back(embedding->Text("tensor_path"));
    named.paths.push_back(embedding->Text("metadata_path"));
    if (const TextField* sprite = embedding->Find("sprite")) {
      named.paths.push_back(sprite->Text("image_path"));
    }
  }
  const std::string prefix = message->Text("model_checkpoint_path");
  if (named.needs_checkpoint && !prefix.empty()) named.paths.push_back(prefix + ".index");
  std::erase(named.paths, "");
  return named;
}

// The indexes and state files of checkpoints. Other programs give their files these names too, and
// those must not be read or shared with a projector. Checkpoints come first in the registry.
Paths CheckpointListsIn(const Paths& paths, const Discovery& found, Heads& heads) {
  Paths lists;
  for (const UnitPlan& unit : found.units) {
    if (unit.kind == UnitKind::kCheckpoint && IsProjectorCheckpoint(unit.files[0])) {
      lists.insert(unit.files[0]);
    }
  }
  for (const std::string& path : paths) {
    if (FileNameOf(path) != "checkpoint") continue;
    if (heads.Of(path).value_or("").find("model_checkpoint_path") != Bytes::npos)
      lists.insert(path);
  }
  return lists;
}

void AddCheckpointsIn(const std::string& folder, const Paths& lists, Paths& files) {
  for (auto path = lists.lower_bound(folder); path != lists.end() && path->starts_with(folder);
       ++path) {
    if (ParentOf(*path) == folder) files.insert(*path);
  }
}

UnitPlan PlanProjector(const std::string& config, Bytes text, const Paths& paths,
                       const Paths& checkpoint_lists) {
  const std::string_view folder = ParentOf(config);
  Paths files;
  const NamedFiles named = FilesNamedIn(text);
  for (const std::string& written : named.paths) {
    if (auto found = FindConfigPath(written, folder, paths)) files.insert(found->path);
  }
  if (named.needs_checkpoint) {
    for (const std::string& near : CheckpointFoldersOf(folder))
      AddCheckpointsIn(near, checkpoint_lists, files);
  }
  files.erase(config);
  UnitPlan plan{UnitKind::kProjector, FolderOf(config), {config}};
  plan.files.insert(plan.files.end(), files.begin(), files.end());
  return plan;
}

void FindProjectors(const Paths& paths, Heads& heads, Discovery& found) {
  CopiesByName configs;
  for (const std::string& path : paths) {
    if (WithoutDownloadMark(FileNameOf(path)) == kProjectorConfigName) AddCopy(path, path, configs);
  }
  if (configs.empty()) return;
  const Paths checkpoint_lists = CheckpointListsIn(paths, found, heads);
  std::map<std::string, UnitPlan> plans;
  for (const auto& [name, copies] : configs) {
    // The paths in any copy lead to the files without a number, which came with the first.
    const std::string& first = copies.begin()->second;
    UnitPlan& plan = plans[FolderOf(name)];
    plan = PlanProjector(first, heads.Of(first, kMaxConfigBytes).value_or(""), paths,
                         checkpoint_lists);
    for (const auto& [number, path] : copies) {
      if (path != first) plan.problems.push_back(OtherCopy(path, first));
    }
  }
  for (auto& [name, plan] : plans) found.units.push_back(std::move(plan));
}

class ProjectorReader final : public RangeReader {
 public:
  using RangeReader::RangeReader;

  Result<const Projector*> projector() override {
    if (projector_) return &*projector_;
    if (files().empty() ||
        !WithoutDownloadMark(files()[0]->path()).ends_with(kProjectorConfigName)) {
      return Problem{.code = "unreadable", .message = "its projector_config.pbtxt cannot be read."};
    }
    FilesByPath by_path;
    for (const File* file : files()) by_path[file->path()] = file;
    ASSIGN_OR_RETURN(ProjectorConfig config, ReadProjectorConfig(*files()[0], by_path));
    projector_ = {std::move(by_path), std::move(config)};
    return &*projector_;
  }

  void Reset() override { projector_.reset(); }

  std::vector<Problem> Problems() const override {
    return projector_ ? projector_->config.problems : std::vector<Problem>();
  }

 private:
  std::optional<Projector> projector_;
};

}  // namespace

extern const Format kProjectorFormat = {.name = "tf_projector",
                                        .looks_for = "projector_config.pbtxt",
                                        .find = FindProjectors,
                                        .open = MakeReader<ProjectorReader>,
                                        .is_parsed_on_demand = true,
                                        .is_shared_unasked = true};

}  // namespace loupe
