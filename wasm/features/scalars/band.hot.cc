#include "features/scalars/band.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "features/hparams/metric_stats.h"

namespace loupe {
namespace {

// Adds the rows of one pixel. Averages are kept as such, since sums could overflow.
void AddPixel(const Track& track, uint32_t begin, uint32_t end, Profile& profile) {
  double count = 0;
  double x = 0;
  double mean = 0;
  Interval extent{INFINITY, -INFINITY};
  bool has_gap = false;
  for (uint32_t row = begin; row < end; ++row) {
    const double value = track.smoothed(row);
    if (!std::isfinite(value)) {
      if (!std::exchange(has_gap, true)) profile.gaps.push_back(track.x(row));
      continue;
    }
    const double share = 1 / ++count;
    x += track.x(row) * share - x * share;
    mean += value * share - mean * share;
    extent = {std::min(extent.from, value), std::max(extent.to, value)};
  }
  if (count == 0) return;
  profile.x.push_back(x);
  profile.mean.push_back(mean);
  profile.min.push_back(extent.from);
  profile.max.push_back(extent.to);
}

// Every x of every profile, thinned to about one a pixel if there are more.
std::vector<double> GridOf(const BandRequest& request) {
  std::vector<double> grid;
  for (const Profile& profile : request.profiles) {
    grid.insert(grid.end(), profile.x.begin(), profile.x.end());
    grid.insert(grid.end(), profile.gaps.begin(), profile.gaps.end());
  }
  std::sort(grid.begin(), grid.end());
  grid.erase(std::unique(grid.begin(), grid.end()), grid.end());
  const size_t most = std::max(request.pixels, 2U);
  if (grid.size() <= most) return grid;
  std::vector<double> thinned(most);
  for (size_t i = 0; i < most; ++i) thinned[i] = grid[uint64_t{i} * (grid.size() - 1) / (most - 1)];
  // Where a run ends, the line changes for that reason alone.
  for (const Profile& profile : request.profiles) {
    if (!profile.x.empty()) thinned.push_back(profile.x.back());
  }
  std::sort(thinned.begin(), thinned.end());
  thinned.erase(std::unique(thinned.begin(), thinned.end()), thinned.end());
  return thinned;
}

std::optional<double> ValueAt(const Profile& profile, double x) {
  const size_t after = std::lower_bound(profile.x.begin(), profile.x.end(), x) - profile.x.begin();
  if (after == profile.x.size()) return std::nullopt;
  if (profile.x[after] == x) return profile.mean.at(after);
  if (after == 0) return std::nullopt;
  const double from = profile.x[after - 1];
  const auto gap = std::upper_bound(profile.gaps.begin(), profile.gaps.end(), from);
  if (gap != profile.gaps.end() && *gap < profile.x[after]) return std::nullopt;
  return std::lerp(profile.mean.at(after - 1), profile.mean.at(after),
                   (x - from) / (profile.x[after] - from));
}

// As NumPy's default. Requires sorted values.
double Quantile(const std::vector<double>& values, double share) {
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<size_t>(position);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   position - std::floor(position));
}

// The 97.5th percentile of Student's t. The series is exact to five digits from ten degrees on.
double StudentFactor(size_t degrees) {
  constexpr std::array kFew = {12.7062047, 4.30265273, 3.18244631, 2.77644511, 2.57058184,
                               2.44691185, 2.36462425, 2.30600414, 2.26215716};
  if (degrees <= kFew.size()) return kFew[degrees - 1];
  const double x = 1 / static_cast<double>(degrees);
  return 1.95996398 + x * (2.37227123 + x * (2.82249862 + x * (2.55584968 + x * 1.58953405)));
}

std::vector<Remaining> RemainingOf(const std::vector<Profile>& profiles) {
  std::vector<std::pair<double, bool>> ends;
  for (const Profile& profile : profiles) {
    if (profile.ends) ends.emplace_back(profile.ends->to, profile.breaks);
  }
  std::sort(ends.begin(), ends.end());
  std::vector<Remaining> remaining;
  for (size_t i = 0; i < ends.size() && ends[i].first < ends.back().first; ++i) {
    if (remaining.empty() || remaining.back().after_x != ends[i].first)
      remaining.push_back({ends[i].first});
    remaining.back().runs = static_cast<uint32_t>(ends.size() - i - 1);
    remaining.back().broken += ends[i].second ? 1 : 0;
  }
  return remaining;
}

// So that a spike within a pixel still shows.
void WidenToExtremes(const Profile& profile, Band& band) {
  for (size_t i = 0; i < profile.x.size(); ++i) {
    const size_t at = std::lower_bound(band.x.begin(), band.x.end(), profile.x[i]) - band.x.begin();
    if (at == band.x.size()) return;
    band.low.at(at) = std::fmin(band.low.at(at), profile.min.at(i));
    band.high.at(at) = std::fmax(band.high.at(at), profile.max.at(i));
  }
}

}  // namespace

Profile ProfileOf(const Run& run, const TrackRequest& request) {
  const Series& series = run.series[request.series];
  const std::vector<ScalarLine> lines = LinesOf(series, request.purge);
  const Track track =
      lines.size() == 1
          ? Track(run, request, lines[0].points, lines[0].order)
          : Track(run, request, ShownPoints(series, request.purge, ShownPoints::Of::kNumbers));
  std::vector<uint32_t> edges = track.PixelEdges(request);
  if (edges.back() - edges.front() <= request.pixels) {
    // Only points that share an x need averaging.
    const uint32_t last_edge = edges.back();
    edges.resize(1);
    for (uint32_t row = edges[0] + 1; row <= last_edge; ++row) {
      if (row == last_edge || track.x(row) != track.x(row - 1)) edges.push_back(row);
    }
  }
  if (edges.front() > 0) edges.insert(edges.begin(), edges.front() - 1);
  if (edges.back() < track.size()) edges.push_back(edges.back() + 1);
  Profile profile;
  uint32_t first = 0;
  uint32_t end = track.size();
  // The loss of 0 that a dead run logs stands for NaN, and would pull the mean down.
  if (end > 0 && track.value(end - 1) == 0 && StatsOf(run, request.series, request.purge).is_dead) {
    while (end > 0 && track.value(end - 1) == 0) --end;
    for (uint32_t& edge : edges) edge = std::min(edge, end);
  }
  while (end > 0 && !std::isfinite(track.value(end - 1))) --end;
  while (first < end && !std::isfinite(track.value(first))) ++first;
  profile.breaks = end < track.size();
  if (first < end) {
    profile.ends = {track.x(first), track.x(end - 1)};
    // The points at either end stand alone, so that the line reaches them and has their values.
    const auto rows_below = [&](double x) {
      return PartitionPoint(0, track.size(), [&](uint32_t row) { return track.x(row) < x; });
    };
    for (const uint32_t edge :
         {rows_below(std::nextafter(profile.ends->from, INFINITY)), rows_below(profile.ends->to)}) {
      const auto place = std::lower_bound(edges.begin(), edges.end(), edge);
      if (place != edges.begin() && place != edges.end() && *place != edge)
        edges.insert(place, edge);
    }
  }
  for (size_t i = 1; i < edges.size(); ++i) AddPixel(track, edges[i - 1], edges[i], profile);
  return profile;
}

Spread SpreadOf(std::vector<double>& values, BandCentre centre, BandWidth width) {
  if (values.empty()) return {};
  std::sort(values.begin(), values.end());
  Spread spread{Quantile(values, 0.5), Quantile(values, 0.25), Quantile(values, 0.75)};
  const bool is_of_mean = width == BandWidth::kError || width == BandWidth::kConfidence;
  if (centre == BandCentre::kMean || is_of_mean) {
    const auto count = static_cast<double>(values.size());
    double mean = values[0];
    for (const double value : values) mean += value / count - values[0] / count;
    double norm = 0;
    for (const double value : values) norm = std::hypot(norm, value - mean);
    double reach = norm / std::sqrt(std::max(count - 1, 1.0));
    if (is_of_mean) reach /= std::sqrt(count);
    if (width == BandWidth::kConfidence && values.size() > 1)
      reach *= StudentFactor(values.size() - 1);
    spread = {mean, mean - reach, mean + reach};
  }
  return width == BandWidth::kRange ? Spread{spread.centre, values.front(), values.back()} : spread;
}

Band CombineProfiles(const BandRequest& request) {
  Band band{.remaining = RemainingOf(request.profiles)};
  const bool stops = request.stop_at_shortest && !band.remaining.empty();
  std::vector<double> values;
  for (const double x : GridOf(request)) {
    if (stops && x > band.remaining[0].after_x) break;
    values.clear();
    for (const Profile& profile : request.profiles) {
      if (const std::optional<double> value = ValueAt(profile, x)) values.push_back(*value);
    }
    const Spread spread = SpreadOf(values, request.centre, request.width);
    band.x.push_back(x);
    band.centre.push_back(spread.centre);
    band.low.push_back(spread.low);
    band.high.push_back(spread.high);
    band.runs.push_back(static_cast<double>(values.size()));
  }
  if (request.width == BandWidth::kRange) {
    for (const Profile& profile : request.profiles) WidenToExtremes(profile, band);
  }
  return band;
}

}  // namespace loupe
