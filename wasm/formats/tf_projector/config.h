// projector_config.pbtxt, with its paths turned into those of files at hand.
#pragma once

#include "model/embedding/projector.h"

namespace loupe {

constexpr uint32_t kMaxConfigBytes = 16 << 20;

// May be pending. Fails if `config` cannot be read or parsed. A path in it that matches none of
// `files` is no failure, and goes into ProjectorConfig::problems.
Result<ProjectorConfig> ReadProjectorConfig(const File& config, const FilesByPath& files);

}  // namespace loupe
