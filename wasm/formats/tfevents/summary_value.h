// Turns one value of a summary, in any of its historical forms, into metadata and a tensor.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/result.h"
#include "model/series/series.h"
#include "model/tensor/tensor.h"

namespace loupe {

namespace pb {
class SummaryValue;
}

// What a plugin's values need when their writer predates data classes.
enum class FixUp : uint8_t { kNone, kDropAudioLabels, kScalarToVector, kFillEmpty };

// Values in the old forms, such as simple_value, get the metadata of their plugin. Others have none
// unless they carry it.
std::optional<TagMetadata> MetadataOf(const pb::SummaryValue& value);

// `first` is the metadata of the tag's first value in the same file.
FixUp FixUpFor(const std::optional<TagMetadata>& first);

// Whether the value adds a point to its series.
bool HasTensor(const pb::SummaryValue& value, FixUp fix_up);

// Empties the images, clips and texts in a value, so that they are not copied when it is only
// checked. Its tensor keeps its dtype, its shape and any problem.
void EmptyStrings(pb::SummaryValue& value);

// Requires HasTensor(). The result owns its bytes. The message of a problem is a noun phrase, for
// RecordFiles::Within().
Result<Tensor> TensorOf(const pb::SummaryValue& value, FixUp fix_up);

}  // namespace loupe
