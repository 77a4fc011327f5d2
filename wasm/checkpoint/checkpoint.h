// One checkpoint: its bundle, its objects, and its place in a series.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/reflect.h"
#include "checkpoint/bundle.h"
#include "checkpoint/object_graph.h"

namespace loupe {

// What the file `checkpoint` in the same folder says of it.
struct SeriesPlace {
  bool is_latest = false;
  std::optional<uint32_t> position;  // Among those that it lists, oldest first.
  std::optional<double> saved_at;    // Seconds since 1970.
  LOUPE_FIELDS(SeriesPlace, is_latest, position, saved_at)
};

// Borrows its files. Pointers into it stay valid when it is moved, but not in a copy.
struct Checkpoint {
  Bundle bundle;

  // These three are empty if there is no object graph, as in TF1, or if it cannot be read. In the
  // latter case the bundle has an entry for kObjectGraphKey, or a damaged index.
  ObjectNodes nodes;
  Routes routes;
  std::vector<EntryOwner> owners;  // By entry of the bundle.

  SeriesPlace place;
  std::vector<Problem> problems;  // The bundle's too.
};

// `files` are the index, and then any of the shards and the state file. Reads the index, the state
// file and the object graph, and may be pending.
Result<Checkpoint> OpenCheckpoint(const std::vector<const File*>& files);

}  // namespace loupe
