// Which layer's histogram moved first, as an incident began.
#pragma once

#include <optional>

#include "base/result.h"
#include "features/findings/finding.h"
#include "model/training/training.h"

namespace loupe {

// Looks at the last few histograms of each tag up to `step`, for a largest magnitude that has
// tripled or is not finite. Reading them may be pending. One that cannot be read is passed over.
Result<std::optional<Clue>> FirstLayerToMove(const Training& training, double step);

}  // namespace loupe
