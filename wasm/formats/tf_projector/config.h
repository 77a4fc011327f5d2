// projector_config.pbtxt, with its paths turned into those of files at hand.
#pragma once

#include "model/embedding/projector.h"

namespace loupe {

constexpr uint32_t kMaxConfigBytes = 16 << 20;

// May be pending.
Result<ProjectorConfig> ReadProjectorConfig(const File& config, const FilesByPath& files);

}  // namespace loupe
