// The requests and replies of discovery, which turns the paths of a folder into plans of units. A
// unit is what one engine opens as a whole.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "base/result.h"
#include "formats/archive/archive_name.h"

namespace loupe {

// A "run" is a training, which may be several of the folders that TensorBoard calls so.
enum class UnitKind { kRun, kDump, kCheckpoint, kModel, kProjector, kProfile };
LOUPE_ENUM(UnitKind, "run, dump, checkpoint, model, projector, profile")

struct PluginAssets {
  std::string plugin;
  std::vector<std::string> names;
  LOUPE_FIELDS(PluginAssets, plugin, names)
};

// One folder of event files, which TensorBoard calls a run, or one text log: see TrainingLog.
struct LogPlan {
  std::string name;
  std::string part;
  bool is_text = false;
  bool holds_results = false;
  std::vector<PluginAssets> assets;
  LOUPE_FIELDS(LogPlan, name, part, is_text, holds_results, assets)
};

// One of the checkpoints that a trainer's folder is made of.
struct PartPlan {
  std::string name;
  std::string format;  // Empty if it is too damaged to have one.
  std::vector<std::string> files;
  LOUPE_FIELDS(PartPlan, name, format, files)
};

// All that an engine needs to open a unit.
struct UnitPlan {
  UnitKind kind = UnitKind::kRun;
  std::string name;                // The path of its folder or file. "." is the root.
  std::vector<std::string> files;  // In reading order.
  std::vector<LogPlan> logs;       // Only of a run.
  std::vector<Problem> problems;
  std::vector<std::string> configs;  // Of a run, and among `files`. A later one wins.
  std::vector<PartPlan> parts;       // Only of a trainer's folder. The first is the model.
  // The registry fills these in from the Listing, and from the Format that found it.
  bool are_files_loose = false;
  std::string format;
  bool has_checksummed_records = false;
  bool has_checksummed_tensors = false;
  bool is_shared_unasked = false;
  LOUPE_FIELDS(UnitPlan, kind, name, files, logs, problems, configs, parts, are_files_loose, format,
               has_checksummed_records, has_checksummed_tensors, is_shared_unasked)
};

// A "head" is the first bytes of a file. This many are enough to recognise most formats.
constexpr uint32_t kHeadBytes = 4096;

struct WantedHead {
  std::string path;
  uint32_t size = kHeadBytes;
  LOUPE_FIELDS(WantedHead, path, size)
};

struct FileHead {
  std::string path;
  Uint8Array bytes;            // Fewer than `size` if the file is shorter or cannot be read.
  uint32_t size = kHeadBytes;  // As it was asked for.
  LOUPE_FIELDS(FileHead, path, bytes, size)
};

struct Listing {
  std::vector<std::string> paths;  // Relative, with '/'. An empty folder's ends in '/'.
  std::vector<FileHead> heads;     // The first bytes of the files that were asked for so far.
  bool is_loose = false;  // The files at its top were picked one by one, and share no folder.
  bool keeps_files_apart = false;  // Each file of a trainer's folder is a checkpoint of its own.
  LOUPE_FIELDS(Listing, paths, heads, is_loose, keeps_files_apart)
};

// If `wanted_heads` is not empty, the rest is provisional: add those heads to the Listing, and ask
// again.
struct Discovery {
  std::vector<UnitPlan> units;  // By kind, and then by name.
  std::vector<WantedHead> wanted_heads;
  std::string why_nothing;        // If there are no units: what was seen and looked for.
  std::vector<Problem> problems;  // Of files that belong to no unit.
  std::vector<UnitKind> lost;     // The kind of each unit of which too little is left to open it.
  std::vector<ArchiveName> archives;  // By path. The caller decides which to open.
  LOUPE_FIELDS(Discovery, units, wanted_heads, why_nothing, problems, lost, archives)
};

// The user has named one file, or the prefix of some, where a folder is usual.
struct Choice {
  std::string name;
  Listing neighbours;  // The files of its folder.
  LOUPE_FIELDS(Choice, name, neighbours)
};

struct Companions {
  // The chosen file and those that it cannot be read without. One that ends in '/' stands for the
  // files of that sub-folder, which need not exist. Empty if the name stands for nothing.
  std::vector<std::string> paths;
  std::vector<WantedHead> wanted_heads;  // As in Discovery.
  LOUPE_FIELDS(Companions, paths, wanted_heads)
};

}  // namespace loupe
