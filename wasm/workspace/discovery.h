// Finds the units in a list of paths. A unit is what one worker reads and answers for.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "base/result.h"

namespace loupe {

enum class UnitKind { kRun, kDump, kCheckpoint, kModel, kProjector };
LOUPE_ENUM(UnitKind, "run, dump, checkpoint, model, projector")

struct PluginAssets {
  std::string plugin;
  std::vector<std::string> names;
  LOUPE_FIELDS(PluginAssets, plugin, names)
};

struct UnitPlan {
  UnitKind kind = UnitKind::kRun;
  std::string name;                // Its folder, which is "." for the root.
  std::vector<std::string> files;  // In reading order.
  std::vector<PluginAssets> assets;
  std::vector<Problem> problems;
  LOUPE_FIELDS(UnitPlan, kind, name, files, assets, problems)
};

struct FileHead {
  std::string path;
  Uint8Array bytes;
  LOUPE_FIELDS(FileHead, path, bytes)
};

struct Listing {
  std::vector<std::string> paths;  // Relative, with '/'. An empty folder's ends in '/'.
  std::vector<FileHead> heads;     // The first bytes of the files that Discovery asked for.
  LOUPE_FIELDS(Listing, paths, heads)
};

struct Discovery {
  std::vector<UnitPlan> units;            // By kind, and then by name.
  std::vector<std::string> wanted_heads;  // If any, ask again with these: `units` is not final.
  std::string why_nothing;                // If there are no units: what was seen and looked for.
  std::vector<Problem> problems;          // Of files that belong to no unit.
  LOUPE_FIELDS(Discovery, units, wanted_heads, why_nothing, problems)
};

Discovery Discover(const Listing& listing);

}  // namespace loupe
