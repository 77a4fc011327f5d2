#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "workspace/engine.h"

namespace loupe {

struct HostFile {
  std::string path;
  std::string content;
};

// Drives an engine as the page does, from files in memory. Has one unit open at a time.
class Host {
 public:
  // Opens files of a format, such as "training", as one unit, and reads them.
  void Load(const std::string& format, std::vector<HostFile> files);

  // The engine's JSON, after it has been given all that it needs.
  std::string Ask(const std::string& query, const std::string& arguments = "{}");

  // The answer to the last step of a job, or to the first that fails.
  std::string Run(const std::string& job, const std::string& arguments = "{}");

  // The text of the unit's export, or that of its first log. Stops early once it has `most_bytes`.
  std::string Export(size_t most_bytes = SIZE_MAX);

  // A file that is emptied is refused to the engine from then on.
  std::vector<HostFile>& files() { return files_; }

 private:
  std::string Step(const std::string& job, uint32_t step, const std::string& arguments);

  uint32_t job_ = 0;
  Engine engine_;
  OpenedUnit opened_;
  std::vector<HostFile> files_;
};

// The value at a path such as "reply/rows/0", as JSON with its keys in order.
std::string JsonAt(const std::string& json, std::string_view path);

bool IsJson(const std::string& text);

}  // namespace loupe
