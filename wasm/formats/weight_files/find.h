// Finds the checkpoints of one of the formats in kind.h: each is one file, or an index and the
// shards that it names.
#pragma once

#include <string>

#include "formats/finding.h"
#include "formats/weight_files/kind.h"
#include "formats/weight_files/tensor_listing.h"

namespace loupe {

// Whether a file of the format is sure to hold no tensor. It may ask for a longer head.
using TensorlessTest = bool (*)(const std::string& path, Heads& heads);

// For Format::find.
void FindWeightFiles(WeightFileKind kind, TensorlessTest has_no_tensor, const Paths& paths,
                     Heads& heads, Discovery& found);

// For Format::add_companions.
void AddShards(const std::string& name, const Paths& neighbours, Heads& heads, Paths& companions);

// For a TensorlessTest: whether `content`, which is the whole file, is sound and has no tensor.
bool ListsNothing(ListerMaker make_lister, const std::string& path, Bytes content);

}  // namespace loupe
