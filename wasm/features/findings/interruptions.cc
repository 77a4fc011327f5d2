#include "features/findings/interruptions.h"

#include <algorithm>
#include <cmath>

#include "features/findings/advice.h"
#include "features/findings/incidents.h"
#include "features/findings/phrases.h"
#include "features/findings/stalls.h"

namespace loupe {
namespace {

// The leading tag may be a counter or a clock. A loss that was logged about as often says more.
Metric ShownLead(const Training& training, const std::vector<CastMetric>& cast) {
  const TrainingPart& part = training.parts[training.lead_part];
  const Series& lead = part.run->series[training.lead_series];
  const auto fits = [&lead](const CastMetric& member) {
    const Series& series = member.metric.series;
    return member.role == MetricRole::kLoss && !member.is_validation &&
           2 * series.size() > lead.size() &&
           std::isnan(series.wall_time(0)) == std::isnan(lead.wall_time(0));
  };
  auto loss = std::ranges::find_if(
      cast, [&](const CastMetric& member) { return member.is_whole && fits(member); });
  if (loss == cast.end()) loss = std::ranges::find_if(cast, fits);
  return loss != cast.end() ? loss->metric
                            : Metric{part.metric_names[training.lead_series], part, lead};
}

ChartSpot SpotIn(const Metric& metric, double step) {
  return {metric.part.name, metric.series.tag(), metric.name, "", step, step};
}

// The gravest finding of an attempt from `step` on, with its spot moved to the whole training.
std::optional<Clue> TroubleIn(const Training& attempt, const Training& whole, double step) {
  std::vector<Finding> findings = FindIncidents(CastOf(attempt), /*purge=*/true).findings;
  std::erase_if(findings, [step](const Finding& finding) {
    return finding.kind == FindingKind::kOverfitting ||
           (!finding.is_error && finding.lead.spot.step < step);
  });
  const auto gravest = std::ranges::min_element(findings, {}, [](const Finding& finding) {
    return std::pair(!finding.is_error, finding.kind);
  });
  if (gravest == findings.end()) return std::nullopt;
  Clue clue = std::move(gravest->lead);
  const auto own = std::ranges::find(attempt.parts, clue.spot.run, &TrainingPart::name);
  const auto part = std::ranges::find(whole.parts, own->label, &TrainingPart::label);
  if (part != whole.parts.end()) clue.spot.run = part->name;
  clue.text.insert(0, "In the attempt before, ");
  return clue;
}

std::vector<double> TimesOfEvaluations(const std::vector<CastMetric>& cast) {
  const Series* most = nullptr;
  for (const CastMetric& member : cast) {
    const Series& series = member.metric.series;
    if (member.is_validation && (most == nullptr || series.size() > most->size())) most = &series;
  }
  std::vector<double> times;
  for (uint32_t point = 0; most != nullptr && point < most->size(); ++point) {
    if (std::isfinite(most->wall_time(point))) times.push_back(most->wall_time(point));
  }
  std::ranges::sort(times);
  return times;
}

Finding TellStall(const Metric& lead, const Stall& stall, double step) {
  const ChartSpot spot = SpotIn(lead, step);
  const std::string text =
      stall.is_slowdown
          ? "From " + StepPhrase(step) + " on, a step takes about " + Lasting(stall.seconds) +
                ", where it took " + Lasting(stall.usual) + "."
          : spot.metric + " is not logged for " + Lasting(stall.seconds) + " after " +
                StepPhrase(step) + ", where " + Lasting(stall.usual) + " is usual.";
  return {.kind = FindingKind::kStall,
          .lead = {text, spot},
          .began = spot,
          .advice = AdviceFor(FindingKind::kStall, {.is_slowdown = stall.is_slowdown})};
}

}  // namespace

std::vector<Finding> FindRestarts(const Training& training, const std::vector<CastMetric>& cast,
                                  const std::vector<const Training*>& attempts) {
  std::vector<Finding> findings;
  for (size_t i = 1; i < training.attempts.size() && training.lead_series != kNone; ++i) {
    const Attempt& attempt = training.attempts[i];
    if (!attempt.restart_step) continue;
    const auto step = static_cast<double>(*attempt.restart_step);
    const ChartSpot spot = SpotIn(ShownLead(training, cast), step);
    std::string text = "The job restarted from " + StepPhrase(step);
    if (attempt.reached_before)
      text += ", after reaching " + StepPhrase(static_cast<double>(*attempt.reached_before));
    Finding& finding = findings.emplace_back(
        Finding{.kind = FindingKind::kRestart, .lead = {text + ".", spot}, .began = spot});
    if (attempts.size() != training.attempts.size()) continue;
    if (std::optional<Clue> trouble = TroubleIn(*attempts[i - 1], training, step))
      finding.clues.push_back(*std::move(trouble));
  }
  return findings;
}

std::vector<Finding> FindStallsIn(const Training& training, const std::vector<CastMetric>& cast) {
  if (training.lead_series == kNone) return {};
  const Metric lead = ShownLead(training, cast);
  const Series& series = lead.series;
  const std::vector<double> pauses = TimesOfEvaluations(cast);
  const std::vector<JudgedStretch> course = series.Course();
  std::vector<Finding> findings;
  for (size_t begin = 0, end = 0; begin < course.size(); begin = end) {
    std::vector<Tick> ticks;
    for (; end < course.size() && course[end].attempt == course[begin].attempt; ++end) {
      const JudgedStretch& stretch = course[end];
      if (stretch.writer != course[begin].writer) continue;
      AppendTicks(series, stretch, ticks);
    }
    for (const Stall& stall : FindStalls(ticks, pauses))
      findings.push_back(TellStall(lead, stall, ticks[stall.row].step));
  }
  return findings;
}

}  // namespace loupe
