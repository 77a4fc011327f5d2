// No field tells weights from the samples of a data set, which people save in the same formats.
// These are the signs that there are.
#pragma once

#include "model/weights/weights.h"

namespace loupe {

// Whether keys, or the head of a file that has them, hold a word such as "bias" or "state_dict".
bool MentionsWeights(Bytes text);

// Whether the file's own name says that it is a checkpoint, or part of one.
bool IsNamedAsCheckpoint(Bytes path);

// The same, or it has a word that the samples of a data set may have too, such as "model".
bool MayBeNamedAsCheckpoint(Bytes path);

// For Weights::looks_like_data. In doubt it is false, since data is kept out of verdicts.
bool LooksLikeData(const Weights& weights);

}  // namespace loupe
