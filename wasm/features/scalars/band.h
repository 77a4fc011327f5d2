// Draws several runs as one line with a band around it. The runs may belong to different engines,
// so each reduces its own series to a Profile, and any one of them combines the profiles.
#pragma once

#include <vector>

#include "base/reflect.h"
#include "features/scalars/track.h"

namespace loupe {

// The smoothed values of a series, reduced to one entry for each pixel. If it has fewer points than
// there are pixels, each point is an entry.
struct Profile {
  std::vector<double> x;  // Rising.
  std::vector<double> mean;
  std::vector<double> min;
  std::vector<double> max;
  std::vector<double> gaps;  // The x of NaNs and infinities. Nothing is interpolated across them.
  LOUPE_FIELDS(Profile, x, mean, min, max, gaps)
};

// The series that `request` names must exist in `run`.
Profile ProfileOf(const Run& run, const TrackRequest& request);

enum class BandCentre { kMean, kMedian };
LOUPE_ENUM(BandCentre, "mean, median")

// The spread is one sample standard deviation round a mean, and the quartiles round a median.
enum class BandWidth { kRange, kSpread };
LOUPE_ENUM(BandWidth, "range, spread")

struct BandRequest {
  std::vector<Profile> profiles;
  BandCentre centre = BandCentre::kMean;
  BandWidth width = BandWidth::kRange;
  uint32_t pixels = 0;
  LOUPE_FIELDS(BandRequest, profiles, centre, width, pixels)
};

// At each x, over the runs that have a finite value there or on both sides of it: a run is
// interpolated between its own points, and never extended beyond them. NaN where there is none.
struct Band {
  Float64Array x;
  Float64Array centre;
  Float64Array low;
  Float64Array high;
  Float64Array runs;  // How many runs count at each x.
  LOUPE_FIELDS(Band, x, centre, low, high, runs)
};

Band CombineProfiles(const BandRequest& request);

}  // namespace loupe
