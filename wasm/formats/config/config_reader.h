// Which files and summaries make up a training's config, and which of them wins.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "formats/config/source.h"
#include "formats/finding.h"
#include "io/file.h"
#include "model/contents.h"
#include "model/training/training.h"

namespace loupe {

// The config files of the training in `folder`, each of which overrides those before it. `state` is
// the path of its trainer_state.json, or empty.
std::vector<std::string> FindConfigFiles(const Paths& paths, const std::string& folder,
                                         const std::string& state);

class ConfigReader final : public Configs {
 public:
  // Borrows `unit`, for its trainings.
  explicit ConfigReader(Contents& unit) : unit_(unit) {}

  // Takes the files of FindConfigFiles() in their order, and borrows them.
  void AddFile(const File& file) { files_.push_back({&file}); }

  std::string VersionOf(const Training& training) override;
  Result<Config> Of(const Training& training) override;
  Result<std::vector<SecretPlace>> Secrets() override;
  std::optional<std::string> MaskedSummary(Bytes tag, Bytes text) const override;

 private:
  struct ConfigFile {
    const File* file = nullptr;
    std::optional<uint64_t> parsed_size;
    ConfigSource source;
  };

  bool AreFilesOfOneTraining();
  Result<const ConfigSource*> Read(ConfigFile& config);
  Result<const ConfigSource*> Read(const Run& run, const Series& series, uint32_t point);

  Contents& unit_;
  std::vector<ConfigFile> files_;

  // By the file, the offset and the position of the value.
  std::map<std::tuple<uint32_t, uint64_t, uint32_t>, ConfigSource> summaries_;
};

}  // namespace loupe
