// Draws several runs as one line with a band around it. The runs may belong to different engines,
// so each reduces its own series to a Profile, and any one of them combines the profiles.
#pragma once

#include <cmath>
#include <optional>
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

  // Whatever the range: the x of its first and last finite value, and whether NaN or Inf follows.
  std::optional<Interval> ends;
  bool breaks = false;
  LOUPE_FIELDS(Profile, x, mean, min, max, gaps, ends, breaks)
};

// The series that `request` names must exist in `run`.
Profile ProfileOf(const Run& run, const TrackRequest& request);

enum class BandCentre { kMean, kMedian };
LOUPE_ENUM(BandCentre, "mean, median")

// The spread is one sample standard deviation round a mean, and the quartiles round a median.
// The standard error and Student's 95% confidence interval are of the mean, which is then the
// centre whatever was asked for.
enum class BandWidth { kRange, kSpread, kError, kConfidence };
LOUPE_ENUM(BandWidth, "range, spread, error, confidence")

// NaN throughout if there are no values. One value is its own low and high.
struct Spread {
  double centre = NAN;
  double low = NAN;
  double high = NAN;
  LOUPE_FIELDS(Spread, centre, low, high)
};

// Requires finite values, and sorts them.
Spread SpreadOf(std::vector<double>& values, BandCentre centre, BandWidth width);

struct BandRequest {
  std::vector<Profile> profiles;
  BandCentre centre = BandCentre::kMean;
  BandWidth width = BandWidth::kRange;
  uint32_t pixels = 0;
  bool stop_at_shortest = false;
  LOUPE_FIELDS(BandRequest, profiles, centre, width, pixels, stop_at_shortest)
};

// Some runs end here, and others go on.
struct Remaining {
  double after_x = 0;
  uint32_t runs = 0;    // That go on.
  uint32_t broken = 0;  // Of those that end here, how many turn NaN or infinite.
  LOUPE_FIELDS(Remaining, after_x, runs, broken)
};

// At each x, over the runs that have a finite value there or on both sides of it: a run is
// interpolated between its own points, and never extended beyond them. NaN where there is none.
struct Band {
  Float64Array x;
  Float64Array centre;
  Float64Array low;
  Float64Array high;
  Float64Array runs;                 // How many runs count at each x.
  std::vector<Remaining> remaining;  // In order, whatever the range and `stop_at_shortest`.
  LOUPE_FIELDS(Band, x, centre, low, high, runs, remaining)
};

Band CombineProfiles(const BandRequest& request);

}  // namespace loupe
