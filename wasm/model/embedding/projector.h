// The embeddings that a folder sets up for the projector, and the files that they are in.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "io/file.h"

namespace loupe {

// A picture that holds a thumbnail for each point, row by row.
struct SpriteSheet {
  std::string path;
  uint32_t width = 0;  // Of one thumbnail.
  uint32_t height = 0;
  LOUPE_FIELDS(SpriteSheet, path, width, height)
};

struct ConfiguredEmbedding {
  // If `vectors` is absent, this names a tensor of the checkpoint, and "" stands for any.
  std::string name;
  std::optional<std::string> vectors;  // The path of the file of points, if there is one.
  std::vector<uint64_t> shape;
  std::optional<std::string> labels;  // The path of the metadata file.
  std::optional<SpriteSheet> sprite;
  std::optional<Problem> problem;  // Why it has no points.
  LOUPE_FIELDS(ConfiguredEmbedding, name, vectors, shape, labels, sprite, problem)
};

struct ProjectorConfig {
  std::vector<ConfiguredEmbedding> embeddings;
  std::optional<std::string> checkpoint;  // The path of its index.
  std::vector<Problem> problems;          // Includes those of the embeddings.
  LOUPE_FIELDS(ProjectorConfig, embeddings, checkpoint)
};

using FilesByPath = std::map<std::string, const File*>;

// Borrows the files, which include every one that `config` names.
struct Projector {
  FilesByPath files;
  ProjectorConfig config;
};

}  // namespace loupe
