#include "features/findings/incidents.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "base/sort.h"
#include "features/findings/advice.h"
#include "features/findings/finite_values.h"
#include "features/findings/levels.h"
#include "features/findings/phrases.h"
#include "features/findings/signs.h"

namespace loupe {
namespace {

constexpr size_t kMostClues = 4;
constexpr uint32_t kLeastPoints = 6;

using Signs = std::vector<const Sign*>;

// Tags of one role, and for training or for validation, bear each other out.
using Troupe = std::pair<MetricRole, bool>;
Troupe TroupeOf(const CastMetric& member) {
  return {member.role, member.role == MetricRole::kLoss && member.is_validation};
}

class IncidentSearch {
 public:
  IncidentSearch(const std::vector<CastMetric>& cast, bool purge) : cast_(cast), purge_(purge) {
    for (const CastMetric& member : cast) {
      const Series& series = member.metric.series;
      if (series.size() < kLeastPoints || member.role == MetricRole::kOther) continue;
      if (member.role == MetricRole::kLoss && member.is_side_term) continue;
      ++troupes_[TroupeOf(member)].size;
      troupes_[TroupeOf(member)].has_whole |= member.is_whole;
      has_clock_ &= series.wall_time(0) < series.wall_time(series.size() - 1);
    }
    // Among more tags, noise has more chances to look like something.
    const double caution = 1 + std::log(std::max(static_cast<double>(cast.size()) / 10, 1.0)) / 12;
    for (const CastMetric& member : cast) {
      for (const ScalarLine& line : LinesOf(member.metric.series, purge))
        AddSigns({member, line}, caution, signs_);
    }
    for (const Sign& sign : signs_) has_clock_ &= std::isfinite(sign.from.time);
    DropWarmRestarts();
  }

  Findings Run() {
    Findings found;
    found.could_judge = troupes_.contains({MetricRole::kLoss, false}) ||
                        troupes_.contains({MetricRole::kLoss, true}) ||
                        troupes_.contains({MetricRole::kScore, false});
    Signs lasting;
    Signs passing;
    Signs turns;
    Signs never_finite;
    std::set<const CastMetric*> routine;
    Signs all;
    for (const Sign& sign : signs_) all.push_back(&sign);
    for (const Sign* in_order : InOrder(std::move(all))) {
      const Sign& sign = *in_order;
      const MetricRole role = sign.member->role;
      if (sign.kind == FindingKind::kNonFinite && role != MetricRole::kLoss &&
          role != MetricRole::kGradient) {
        if (routine.insert(sign.member).second && routine.size() <= kMostClues)
          found.routine.push_back(sign.clue);
      } else if (sign.kind == FindingKind::kOverfitting) {
        turns.push_back(&sign);
      } else {
        (sign.until ? passing : sign.is_from_start ? never_finite : lasting).push_back(&sign);
      }
    }
    found.routine_tags = routine.size();
    const auto add = [&](const Signs& signs) {
      const Sign* lead = LeadOf(signs);
      if (lead != nullptr) found.findings.push_back(Tell(*lead, signs));
      return lead != nullptr;
    };
    add(never_finite);
    const Sign* fatal = LeadOf(lasting);
    if (fatal != nullptr) {
      TakePrecursors(*fatal, passing, lasting);
      add(lasting);
    } else {
      AddOverfitting(turns, found);
    }
    for (const Signs& incident : Overlapping(passing)) add(incident);
    return found;
  }

 private:
  struct TroupeFacts {
    uint32_t size = 0;
    bool has_whole = false;
  };

  double When(const Moment& moment) const { return has_clock_ ? moment.time : moment.step; }

  // Signs of one step are as early as each other, whichever was written first. A loss then leads.
  Signs InOrder(Signs signs) const {
    Sort(signs, [this](const Sign* a, const Sign* b) {
      const auto rank = [](const CastMetric& m) {
        return (m.role == MetricRole::kLoss ? 0 : 2) + (m.is_whole ? 0 : 1);
      };
      return When(a->from) == When(b->from) ? rank(*a->member) < rank(*b->member)
                                            : When(a->from) < When(b->from);
    });
    return signs;
  }

  // A schedule that sets the rate back to an earlier height lifts the loss by design.
  void DropWarmRestarts() {
    const auto rate = std::ranges::find(cast_, MetricRole::kLearningRate, &CastMetric::role);
    if (rate == cast_.end() || std::ranges::none_of(signs_, &Sign::is_mild)) return;
    for (const ScalarLine& line : LinesOf(rate->metric.series, purge_)) {
      const LineOfMetric curve{*rate, line};
      const uint32_t rows = line.points.size();
      double highest = 0;
      for (uint32_t row = 1; row < rows; ++row) {
        highest = std::max(highest, curve.value(row - 1));
        if (!(curve.value(row) > 2 * curve.value(row - 1) && curve.value(row) < 1.5 * highest))
          continue;
        const double from = curve.MomentAt(row - 1).step;
        const double to = curve.MomentAt(std::min(row + 1 + rows / 50, rows - 1)).step;
        std::erase_if(signs_, [&](const Sign& sign) {
          return sign.is_mild && sign.from.step >= from && sign.after.step <= to;
        });
      }
    }
  }

  // Whether a sign is an incident, and not only the symptom of one. One term of a loss may rise,
  // vanish or leap while the whole does well.
  bool CanLead(const Sign& sign,
               const std::map<Troupe, std::set<const CastMetric*>>& showing) const {
    const CastMetric& member = *sign.member;
    if (sign.kind == FindingKind::kNonFinite) return true;
    if (sign.is_weak || (member.role == MetricRole::kLoss && member.is_side_term)) return false;
    const Troupe troupe = TroupeOf(member);
    const auto facts = troupes_.find(troupe);
    const auto [size, has_whole] = facts == troupes_.end() ? TroupeFacts{} : facts->second;
    const size_t witnesses = showing.at(troupe).size();
    if (sign.kind == FindingKind::kSpike) return member.is_whole || !has_whole;
    if (member.role == MetricRole::kGradient) return false;
    if (member.role == MetricRole::kScore) return 3 * witnesses >= size;
    if (has_whole && !member.is_whole) return false;
    if (sign.is_enormous &&
        (!member.is_validation || !troupes_.contains({MetricRole::kLoss, false})))
      return true;
    if (member.is_validation && sign.kind != FindingKind::kOverfitting &&
        troupes_.contains({MetricRole::kLoss, false}))
      return false;
    if (member.is_validation && sign.kind == FindingKind::kDiverged) return false;
    return member.is_whole || (!has_whole && 2 * witnesses > size);
  }

  // Null if the signs make no incident.
  const Sign* LeadOf(const Signs& signs) const {
    std::map<Troupe, std::set<const CastMetric*>> showing;
    for (const Sign* sign : signs) showing[TroupeOf(*sign->member)].insert(sign->member);
    const auto rank = [](const Sign& sign) {
      if (sign.kind == FindingKind::kNonFinite) return 0;
      if (sign.kind == FindingKind::kSpike)
        return sign.member->role == MetricRole::kLoss && !sign.member->is_validation ? 3 : 4;
      return sign.member->role == MetricRole::kLoss ? 1 : 2;
    };
    const Sign* lead = nullptr;
    for (const Sign* sign : signs) {
      if (!CanLead(*sign, showing)) continue;
      const bool is_as_early = lead != nullptr && sign->began.step == lead->began.step;
      const auto merit = [](const Sign& s) {
        return std::tuple(!s.member->is_validation, s.member->role == MetricRole::kLoss,
                          s.member->is_whole);
      };
      if (lead == nullptr || rank(*sign) < rank(*lead) ||
          (rank(*sign) == rank(*lead) &&
           (is_as_early ? merit(*sign) > merit(*lead) : When(sign->from) < When(lead->from)))) {
        lead = sign;
      }
    }
    return lead;
  }

  // What passes while the lasting trouble is under way belongs to it. So does an earlier NaN,
  // unless it came so early as to be a loss scaler's finding its scale.
  void TakePrecursors(const Sign& fatal, Signs& passing, Signs& lasting) const {
    // A gradient that had been growing for most of the run was not a sign.
    std::erase_if(lasting, [&](const Sign* sign) {
      return sign->member->role == MetricRole::kGradient && sign->kind == FindingKind::kDiverged &&
             sign->began.step < fatal.began.step / 2;
    });
    double onset = When(fatal.after);
    for (const Sign* sign : lasting) {
      if (!sign->member->is_validation && sign->member->role != MetricRole::kScore)
        onset = std::min(onset, When(sign->after));
    }
    std::erase_if(passing, [&](const Sign* sign) {
      const bool foretells = sign->kind == FindingKind::kNonFinite &&
                             fatal.kind == FindingKind::kNonFinite &&
                             3 * sign->began.step >= fatal.began.step;
      if (!foretells && When(sign->until.value_or(fatal.from)) < onset) return false;
      if (!foretells && sign->kind == FindingKind::kNonFinite) return false;
      lasting.push_back(sign);
      return true;
    });
  }

  // Spikes that overlap are one incident, and so are all the NaNs that pass.
  std::vector<Signs> Overlapping(const Signs& passing) const {
    std::vector<Signs> incidents(1);
    Signs spikes;
    for (const Sign* sign : passing)
      (sign->kind == FindingKind::kNonFinite ? incidents[0] : spikes).push_back(sign);
    Sort(spikes, {}, [this](const Sign* sign) { return When(sign->after); });
    double until = -INFINITY;
    for (const Sign* sign : spikes) {
      if (!(When(sign->after) < until) || incidents.size() == 1) incidents.emplace_back();
      incidents.back().push_back(sign);
      until = std::max(until, When(sign->until.value_or(sign->from)));
    }
    return incidents;
  }

  // The first and last level of the training loss from `from` on.
  std::optional<Clue> FallOfTrainingLoss(const Moment& from) const {
    const CastMetric* loss = nullptr;
    const auto merit = [](const CastMetric& m) {
      return std::pair(m.is_whole, m.metric.series.size());
    };
    for (const CastMetric& member : cast_) {
      if (member.role != MetricRole::kLoss || member.is_validation ||
          member.metric.series.size() < 4)
        continue;
      if (loss == nullptr || merit(member) > merit(*loss)) loss = &member;
    }
    const std::vector<ScalarLine> lines =
        loss == nullptr ? std::vector<ScalarLine>() : LinesOf(loss->metric.series, purge_);
    if (lines.empty()) return std::nullopt;
    const LineOfMetric curve{*loss, lines[0]};
    const FiniteValues finite(loss->metric.series, lines[0].points);
    const uint32_t row = PartitionPoint(0, finite.values.size(), [&](uint32_t i) {
      return When(curve.MomentAt(finite.RowOf(i))) < When(from);
    });
    if (row + 2 >= finite.values.size()) return std::nullopt;
    const Levels levels(finite.values);
    const double then = levels.AtRow(row);
    const double end = levels[levels.size() - 1];
    if (!(end < then - std::max(std::abs(then) / 50,
                                3 * levels.ErrorOf(levels.size() / 2, levels.size()))))
      return std::nullopt;
    return Clue{
        curve.name() + " falls on from about " + Rounded(then) + " to " + Rounded(end) + ".",
        curve.SpotAt(finite.RowOf(row))};
  }

  void AddOverfitting(Signs turns, Findings& found) const {
    // Keras logs each validation loss twice, and people know the one by epoch.
    std::erase_if(turns,
                  [](const Sign* sign) { return sign->began.tag.ends_with("_vs_iterations"); });
    const Sign* lead = LeadOf(turns);
    const std::optional<Clue> fall =
        lead == nullptr ? std::nullopt : FallOfTrainingLoss(lead->from);
    if (!fall) return;
    Finding& finding = found.findings.emplace_back(Tell(*lead, {lead}));
    finding.clues.push_back(*fall);
    finding.tags = turns.size();
  }

  // What the learning rate did as the trouble began.
  std::optional<Clue> RateClue(const Sign& first) const {
    const auto rate = std::ranges::find(cast_, MetricRole::kLearningRate, &CastMetric::role);
    const std::vector<ScalarLine> lines =
        rate == cast_.end() ? std::vector<ScalarLine>() : LinesOf(rate->metric.series, purge_);
    if (lines.empty() || lines[0].points.size() < 3) return std::nullopt;
    const LineOfMetric curve{*rate, lines[0]};
    const uint32_t rows = lines[0].points.size();
    const bool by_clock = has_clock_ && std::isfinite(curve.MomentAt(0).time);
    // It is often written just after the loss of the same step.
    uint32_t end = PartitionPoint(0, rows, [&](uint32_t row) {
      return by_clock ? curve.MomentAt(row).time <= first.from.time
                      : curve.MomentAt(row).step <= first.from.step;
    });
    if (end < rows && curve.MomentAt(end).step == first.from.step) ++end;
    if (end < 2) return std::nullopt;
    const auto told = [&](uint32_t row, const std::string& what) {
      return Clue{curve.name() + " " + what + " at " + StepPhrase(curve.MomentAt(row).step) + ".",
                  curve.SpotAt(row)};
    };
    const uint32_t recent = std::max(end - std::min(end, std::max(end / 6, 2U)), 1U);
    uint32_t peak = 0;
    for (uint32_t row = 1; row < rows; ++row) {
      if (curve.value(row) > curve.value(peak)) peak = row;
    }
    for (uint32_t row = std::max(recent, 2U); row < end; ++row) {
      if (curve.value(row - 1) > 0 && curve.value(row) > 2.5 * curve.value(row - 1)) {
        return told(row, "leaps from " + Rounded(curve.value(row - 1)) + " to " +
                             Rounded(curve.value(row)));
      }
    }
    if (!(curve.value(0) < curve.value(peak) / 2)) return std::nullopt;
    if (peak >= recent && peak < end)
      return told(peak, "reaches its peak of " + Rounded(curve.value(peak)));
    if (peak >= end && curve.value(end - 1) > curve.value(end - 2)) {
      return told(end - 1, "is still rising, and is " + Rounded(curve.value(end - 1)));
    }
    return std::nullopt;
  }

  Finding Tell(const Sign& lead, Signs signs) const {
    signs = InOrder(std::move(signs));
    const auto is_before_lead = [&](const Sign* sign) {
      return When(sign->from) < When(lead.from) && sign->began.step != lead.began.step;
    };
    const Sign& first = is_before_lead(signs[0]) ? *signs[0] : lead;
    Finding finding{
        .kind = lead.kind, .lead = lead.clue, .began = first.began, .sound_step = first.sound_step};
    std::optional<Clue> rate =
        lead.kind == FindingKind::kOverfitting ? std::nullopt : RateClue(first);
    if (rate) {
      finding.clues.push_back(*rate);
      ++finding.leading_clues;
    }
    std::set<const CastMetric*> members;
    std::set<std::pair<Troupe, FindingKind>> told = {{TroupeOf(*lead.member), lead.kind}};
    Symptoms symptoms{.rate_moved = rate.has_value()};
    for (const Sign* sign : signs) {
      const MetricRole role = sign->member->role;
      members.insert(sign->member);
      const bool is_fatal =
          !sign->until && sign->kind != FindingKind::kOverfitting && role != MetricRole::kGradient;
      finding.is_error |= is_fatal;
      symptoms.grew_first |= is_before_lead(sign) && sign->kind != FindingKind::kNonFinite;
      symptoms.has_loss |= role == MetricRole::kLoss && !sign->member->is_validation;
      symptoms.has_gradient |= role == MetricRole::kGradient;
      symptoms.is_zero |= sign->is_zero;
      // One sentence for each kind of sign in each kind of curve, and one more if that never
      // recovers.
      const bool is_new = told.insert({TroupeOf(*sign->member), sign->kind}).second ||
                          (lead.until && is_fatal && symptoms.is_passing);
      if (is_fatal) symptoms.is_passing = false;
      if (sign == &lead || !is_new || finding.clues.size() >= kMostClues + (is_fatal ? 1 : 0))
        continue;
      finding.clues.push_back(sign->clue);
      if (sign->is_zero && lead.kind == FindingKind::kNonFinite) {
        finding.clues.back().text +=
            " Some trainers, such as Hugging Face's, log 0 in place of NaN.";
      }
      if (is_before_lead(sign)) ++finding.leading_clues;
    }
    symptoms.is_from_start = lead.is_from_start;
    symptoms.is_of_score = lead.member->role == MetricRole::kScore;
    symptoms.is_passing = !finding.is_error && lead.until;
    finding.tags = members.size();
    finding.advice = AdviceFor(lead.kind, symptoms);
    return finding;
  }

  const std::vector<CastMetric>& cast_;
  bool purge_;
  bool has_clock_ = true;
  std::map<Troupe, TroupeFacts> troupes_;
  std::vector<Sign> signs_;
};

}  // namespace

Findings FindIncidents(const std::vector<CastMetric>& cast, bool purge) {
  return IncidentSearch(cast, purge).Run();
}

}  // namespace loupe
