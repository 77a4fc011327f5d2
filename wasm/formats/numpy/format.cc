// NumPy's .npz files.
#include "formats/format.h"

#include "formats/numpy/npz_lister.h"
#include "formats/weight_files/find.h"
#include "formats/weight_files/listing_reader.h"

namespace loupe {
namespace {

void FindNpzFiles(const Paths& paths, Heads& heads, Discovery& found) {
  // It is known by an array among its members.
  const auto never = [](const std::string& /*path*/, Heads& /*heads*/) { return false; };
  FindWeightFiles(WeightFileKind::kNumPy, never, paths, heads, found);
}

}  // namespace

extern const Format kNumPyFormat = {.name = "numpy",
                                    .looks_for = "NumPy's arrays (*.npz)",
                                    .find = FindNpzFiles,
                                    .open = MakeListingReader<NpzLister>,
                                    .has_checksummed_tensors = true};

}  // namespace loupe
