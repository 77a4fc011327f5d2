// Logs that trainers write as text: CSV, JSON Lines and Hugging Face's trainer_state.json.
// formats/training/ decides which training each belongs to.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "formats/finding.h"
#include "io/file.h"
#include "io/stream_reader.h"
#include "model/series/run.h"

namespace loupe {

struct FoundTextLog {
  std::string path;
  bool has_trainers_name = false;  // Such as metrics.csv, or trainer_state.json.

  // Set for a trainer_state.json and nothing else: its "global_step", or -1 if that is not known.
  std::optional<int64_t> state_step;
};

// The files that are logs by their names and first bytes, in order of path. Adds to `found` a
// notice of each file that seems meant as a log and cannot be read as one.
std::vector<FoundTextLog> FindTextLogs(const Paths& paths, Heads& heads, Discovery& found);

// Returns the reader of a file that FindTextLogs() found, which borrows all three arguments. It
// adds `file` to `log.files`, and each column to `log.series` as scalars. Their wall times are NaN
// unless the log has them. A new session begins with the first row, and with each row whose step is
// below that of the row before it.
std::unique_ptr<StreamReader> ReadTextLog(const File& file, Run& log, Diagnostics& diagnostics);

}  // namespace loupe
