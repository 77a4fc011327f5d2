#include "features/formulas/derived.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/sort.h"
#include "base/text.h"
#include "features/formulas/formula.h"
#include "model/series/lines.h"

namespace loupe {
namespace {

constexpr size_t kMostBaselineSteps = 2'000'000;

Problem BadFormula(std::string message) {
  return {.code = "bad_formula", .message = std::move(message)};
}

struct Sample {
  int64_t step;
  double time;
  double value;
  uint32_t attempt;
};

// The value of a term: a number, or a curve.
struct Operand {
  std::optional<double> constant;
  std::vector<Sample> samples;
  bool is_ordered = true;
  bool is_of_baseline = false;
};

Result<const Series*> SeriesNamed(const std::vector<Metric>& metrics, const std::string& name) {
  const auto found =
      std::ranges::find_if(metrics, [&name](const Metric& m) { return m.name == name; });
  if (found != metrics.end()) return &found->series;
  return Problem{.code = "no_such_metric",
                 .message = "This run has no metric " + Quoted(name) + "."};
}

Operand OperandOf(const Series& series, const ScalarLine& line) {
  std::vector<JudgedStretch> course = series.Course();
  Sort(course, {}, &JudgedStretch::end);
  Operand operand{.is_ordered = line.order == LineOrder::kSteps};
  operand.samples.reserve(line.points.size());
  for (uint32_t row = 0; row < line.points.size(); ++row) {
    const uint32_t point = line.points[row];
    operand.samples.push_back(
        {series.step(point), series.wall_time(point), series.number(point),
         std::ranges::upper_bound(course, point, {}, &JudgedStretch::end)->attempt});
  }
  return operand;
}

using OfTwo = double (*)(double, double);

OfTwo FunctionOfTwo(const std::string& name) {
  if (name == "+") return [](double a, double b) { return a + b; };
  if (name == "-") return [](double a, double b) { return a - b; };
  if (name == "*") return [](double a, double b) { return a * b; };
  if (name == "/") return [](double a, double b) { return a / b; };
  if (name == "^") return [](double a, double b) { return std::pow(a, b); };
  if (name == "min") return [](double a, double b) { return std::isnan(b) ? b : std::min(a, b); };
  return [](double a, double b) { return std::isnan(b) ? b : std::max(a, b); };
}

using OfOne = double (*)(double);

// Null for a function that runs along the curve.
OfOne FunctionOfOne(const std::string& name) {
  if (name == "neg") return [](double x) { return -x; };
  if (name == "abs") return [](double x) { return std::abs(x); };
  if (name == "sqrt") return [](double x) { return std::sqrt(x); };
  if (name == "exp") return [](double x) { return std::exp(x); };
  if (name == "log") return [](double x) { return std::log(x); };
  if (name == "log2") return [](double x) { return std::log2(x); };
  if (name == "log10") return [](double x) { return std::log10(x); };
  return nullptr;
}

// The time between two attempts is no part of a rate.
Result<Operand> Changes(Operand operand, bool per_second) {
  std::vector<Sample> changes;
  for (size_t i = 1; i < operand.samples.size(); ++i) {
    const Sample& before = operand.samples[i - 1];
    Sample sample = operand.samples[i];
    const double seconds = per_second ? sample.time - before.time : 1;
    if (std::isnan(seconds)) return BadFormula("This log has no wall times, which a rate needs.");
    if (!(seconds > 0) || (per_second && sample.attempt != before.attempt)) continue;
    sample.value = (sample.value - before.value) / seconds;
    changes.push_back(sample);
  }
  operand.samples = std::move(changes);
  return operand;
}

Result<Operand> ApplyToOne(const std::string& name, Operand operand) {
  if (const OfOne function = FunctionOfOne(name)) {
    if (operand.constant) operand.constant = function(*operand.constant);
    for (Sample& sample : operand.samples) sample.value = function(sample.value);
    return operand;
  }
  if (operand.constant) return BadFormula(name + " needs a metric, and not a number.");
  if (name == "rate" || name == "diff") return Changes(std::move(operand), name == "rate");
  const bool adds = name == "sum";
  const bool is_lowest = name == "lowest";
  double so_far = adds ? 0 : NAN;
  for (Sample& sample : operand.samples) {
    if (adds) {
      so_far += sample.value;
    } else if (std::isfinite(sample.value)) {
      so_far = is_lowest ? std::fmin(so_far, sample.value) : std::fmax(so_far, sample.value);
    }
    sample.value = so_far;
  }
  return operand;
}

// Leaves in `sparse` its samples within the steps of `dense`, and returns the values of `dense`
// there.
Result<std::vector<double>> Align(Operand& sparse, const Operand& dense) {
  const std::vector<Sample>& others = dense.samples;
  std::vector<double> values;
  if (std::ranges::equal(sparse.samples, others, {}, &Sample::step, &Sample::step)) {
    for (const Sample& other : others) values.push_back(other.value);
    return values;
  }
  if (!sparse.is_ordered || !dense.is_ordered) {
    return BadFormula("The steps of these metrics go back, so their points cannot be paired.");
  }
  std::vector<Sample> kept;
  size_t far_in_time = 0;
  size_t after = 0;
  for (const Sample& sample : sparse.samples) {
    while (after < others.size() && others[after].step <= sample.step) ++after;
    if (after == 0) continue;
    const Sample& before = others[after - 1];
    if (before.step != sample.step && after == others.size()) break;
    const auto distance = [&](int64_t step) {
      return static_cast<double>(step) - static_cast<double>(before.step);
    };
    values.push_back(before.step == sample.step
                         ? before.value
                         : std::lerp(before.value, others[after].value,
                                     distance(sample.step) / distance(others[after].step)));
    kept.push_back(sample);
    // An evaluation script writes after the job has ended. Only another counter is off while it
    // runs.
    const double span = others.back().time - others[0].time;
    const double next_time = others[std::min(after, others.size() - 1)].time;
    if (sample.time <= others.back().time &&
        std::max(sample.time - next_time, before.time - sample.time) > span / 4)
      ++far_in_time;
  }
  if (sparse.is_of_baseline == dense.is_of_baseline && 2 * far_in_time > kept.size()) {
    return BadFormula(
        "These metrics count their steps differently, such as by epoch and by batch.");
  }
  sparse.samples = std::move(kept);
  return values;
}

Result<Operand> ApplyToTwo(const std::string& name, Operand left, Operand right) {
  const OfTwo function = FunctionOfTwo(name);
  if (left.constant && right.constant) return Operand{function(*left.constant, *right.constant)};
  // The result has the run's own steps and times, and never the baseline's.
  const bool keeps_left =
      right.constant || (!left.constant && (left.is_of_baseline != right.is_of_baseline
                                                ? right.is_of_baseline
                                                : left.samples.size() <= right.samples.size()));
  Operand& kept = keeps_left ? left : right;
  const Operand& other = keeps_left ? right : left;
  std::vector<double> values(other.constant ? kept.samples.size() : 0, other.constant.value_or(0));
  if (!other.constant) {
    ASSIGN_OR_RETURN(values, Align(kept, other));
  }
  for (size_t i = 0; i < values.size(); ++i) {
    double& value = kept.samples[i].value;
    value = keeps_left ? function(value, values[i]) : function(values[i], value);
  }
  return std::move(kept);
}

// Computes one line of the result.
struct Evaluation {
  const std::map<std::string, Operand>& own;
  const Operand& first;  // Whose steps and times `step` and `time` are.
  const std::vector<MetricPoints>& baseline;

  Result<Operand> OfBaseline(const std::string& name) const {
    const auto points = std::ranges::find(baseline, name, &MetricPoints::metric);
    if (points == baseline.end())
      return BadFormula("Choose a baseline run that has " + Quoted(name) + ".");
    Operand operand{.is_of_baseline = true};
    for (size_t i = 0; i < points->steps.size(); ++i) {
      if (!(std::abs(points->steps[i]) < 0x1p63)) continue;
      operand.samples.push_back({static_cast<int64_t>(points->steps[i]), points->wall_times.at(i),
                                 points->values.at(i), 0});
    }
    return operand;
  }

  Result<Operand> Of(const Term& term) const {
    if (term.kind == Term::Kind::kNumber) return Operand{term.number};
    if (term.kind == Term::Kind::kMetric)
      return term.is_of_baseline ? OfBaseline(term.name) : own.at(term.name);
    if (term.kind != Term::Kind::kCall) {
      Operand clock = first;
      for (Sample& sample : clock.samples) {
        sample.value = term.kind == Term::Kind::kStep ? static_cast<double>(sample.step)
                                                      : sample.time - first.samples[0].time;
        if (std::isnan(sample.value)) return BadFormula("This log has no wall times.");
      }
      return clock;
    }
    ASSIGN_OR_RETURN(Operand left, Of(term.operands[0]));
    if (term.operands.size() == 1) return ApplyToOne(term.name, std::move(left));
    ASSIGN_OR_RETURN(Operand right, Of(term.operands[1]));
    return ApplyToTwo(term.name, std::move(left), std::move(right));
  }
};

}  // namespace

Result<MetricPoints> PointsOfMetric(const Training& training, const std::string& metric,
                                    bool purge) {
  ASSIGN_OR_RETURN(const Series* series, SeriesNamed(MetricsOf(training), metric));
  for (const ScalarLine& line : LinesOf(*series, purge)) {
    if (line.order != LineOrder::kSteps)
      return BadFormula("The steps of the baseline's " + Quoted(metric) +
                        " cannot order its points.");
  }
  const ShownPoints shown(*series, purge, ShownPoints::Of::kNumbers);
  MetricPoints points{metric};
  double sharing = 0;
  for (uint32_t row = 0; row < shown.size(); ++row) {
    const uint32_t point = shown[row];
    if (row > 0 && series->step(point) == series->step(shown[row - 1])) {
      points.values.back() += (series->number(point) - points.values.back()) / ++sharing;
      continue;
    }
    if (points.steps.size() == kMostBaselineSteps) {
      return BadFormula("A baseline may have " + WithCommas(kMostBaselineSteps) + " steps.");
    }
    sharing = 1;
    points.steps.push_back(static_cast<double>(series->step(point)));
    points.wall_times.push_back(series->wall_time(point));
    points.values.push_back(series->number(point));
  }
  return points;
}

Result<Series> Derive(const Training& training, const std::string& text,
                      const std::vector<MetricPoints>& baseline, bool purge) {
  const Formula formula = ParseFormula(text);
  if (formula.mistake) return BadFormula(formula.mistake->message);
  const std::vector<Metric> metrics = MetricsOf(training);
  std::vector<std::pair<const Series*, std::vector<ScalarLine>>> sources;
  size_t line_count = 1;
  for (const std::string& name : formula.metrics) {
    ASSIGN_OR_RETURN(const Series* series, SeriesNamed(metrics, name));
    const size_t count = sources.emplace_back(series, LinesOf(*series, purge)).second.size();
    if (count > 1 && line_count > 1 && count != line_count) {
      return BadFormula(
          "These metrics have different numbers of writers. Split the run into its writers.");
    }
    line_count = std::max(line_count, count);
  }
  Series derived(text);
  std::vector<JudgedStretch> course;
  for (uint32_t line = 0; line < line_count; ++line) {
    std::map<std::string, Operand> own;
    for (size_t i = 0; i < sources.size(); ++i) {
      const auto& [series, lines] = sources[i];
      own[formula.metrics[i]] =
          lines.empty() ? Operand{} : OperandOf(*series, lines[lines.size() > 1 ? line : 0]);
    }
    const Operand& first = own.at(formula.metrics[0]);
    ASSIGN_OR_RETURN(const Operand result, Evaluation{own, first, baseline}.Of(formula.root));
    const uint32_t begin = derived.size();
    for (const Sample& sample : result.samples)
      derived.AppendScalar(sample.step, sample.time, DType::kFloat64, sample.value);
    const bool is_attempt = !purge && !result.samples.empty();
    if (begin < derived.size()) {
      course.push_back(
          {{begin, derived.size(), line}, is_attempt ? result.samples[0].attempt : 0, line});
    }
  }
  return derived.View(TagMetadata{.plugin = "scalars"}, std::move(course));
}

}  // namespace loupe
