#include "features/root_cause/root_cause.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "features/root_cause/op_relations.h"

namespace loupe {
namespace {

// What becomes of an op's value hardly changes from step to step, so a few times tell. Eager ops
// need more, because all those of a backward pass share one stack.
constexpr int kExaminedPerGraphSite = 2;
constexpr int kExaminedPerEagerSite = 64;

// A long chain with a use at each link would be followed back once for each.
constexpr size_t kMostValuesVisitedInAll = 1'000'000;

class RootCauseSearch {
 public:
  explicit RootCauseSearch(const DataFlow& flow)
      : flow_(flow), dump_(flow.dump()), coverage_(CoverageOf(flow)) {}

  RootCause Conclude() {
    ExamineBadValues();
    std::erase_if(candidates_, [this](const CandidateCause& candidate) {
      if (!IsBenign(candidate)) return false;
      NoteHarmless(candidate.lineage.origin(), std::nullopt);
      return true;
    });

    RootCause found{.coverage = coverage_, .is_cut_short = is_cut_short_};
    if (!candidates_.empty()) {
      found.main = EarliestOfStep(Gravest());
      found.others = OtherCauses(*found.main);
    }
    ListHarmless(found);
    return found;
  }

 private:
  // Replicas, outputs and traced copies of one line's op are one op to the user.
  auto LineOf(Value value) const {
    return std::tuple(TypeOf(dump_, value), dump_.code.UserFrame(StackOf(dump_, value)));
  }

  std::vector<CandidateCause> OtherCauses(const CandidateCause& main) const {
    const Value culprit = main.lineage.origin().value;
    std::set lines = {LineOf(culprit)};
    std::vector<CandidateCause> others;
    for (const CandidateCause& candidate : candidates_) {
      const Cause cause = candidate.lineage.cause;
      const Value origin = candidate.lineage.origin().value;
      if (candidate.harm > Harm::kLooseEnd && cause != Cause::kDropped &&
          cause != Cause::kFiltered && lines.insert(LineOf(origin)).second &&
          !IsGradientOf(origin, culprit)) {
        others.push_back(candidate);
      }
    }
    return others;
  }

  bool IsGradientOf(Value value, Value forward) const {
    return value.is_trace() &&
           dump_.OpOfTrace(value.index).name.find("gradient") != std::string::npos &&
           ShareAnInput(flow_, value, forward);
  }

  void ListHarmless(RootCause& found) const {
    std::set<Site> blamed;
    for (const CandidateCause& candidate : candidates_) {
      if (candidate.harm > Harm::kLooseEnd) blamed.insert(OriginSite(candidate));
    }
    if (found.main) blamed.insert(OriginSite(*found.main));
    std::set<decltype(LineOf({}))> lines;
    for (const HarmlessOrigin& harmless : harmless_) {
      const Link& origin = harmless.origin;
      if (blamed.contains(SiteOf(dump_, origin.value))) continue;
      if (found.main && IsGradientOf(found.main->lineage.origin().value, origin.value)) {
        found.hidden_forward = origin.value;
        continue;
      }
      const bool is_aftermath = found.main &&
                                WallTimeOf(dump_, origin.value) >= OriginTime(*found.main) &&
                                !flow_.IsRoutine(origin.value, origin.fault) &&
                                flow_.FamilyOf(origin.value) != OpFamily::kConstant;
      if (!is_aftermath && lines.insert(LineOf(origin.value)).second)
        found.harmless.push_back(harmless);
    }
  }

  Site OriginSite(const CandidateCause& candidate) const {
    return SiteOf(dump_, candidate.lineage.origin().value);
  }
  double OriginTime(const CandidateCause& candidate) const {
    return WallTimeOf(dump_, candidate.lineage.origin().value);
  }

  // Once a NaN is in a variable everything after follows from it, so its call is the last.
  void ExamineBadValues() {
    struct Tally {
      int examined = 0;
      size_t last_skipped = 0;
    };
    const std::vector<Value>& values = flow_.bad_values();
    std::map<std::pair<Site, Faults>, Tally> tallies;
    double horizon = INFINITY;
    for (size_t i = 0; i < values.size(); ++i) {
      const Value value = values[i];
      if (WallTimeOf(dump_, value) > horizon) return;
      Tally& tally = tallies[{SiteOf(dump_, value), FaultsOf(dump_, value)}];
      if (tally.examined == (value.is_trace() ? kExaminedPerGraphSite : kExaminedPerEagerSite)) {
        tally.last_skipped = i;
        continue;
      }
      ++tally.examined;
      if (Examine(value) == Harm::kNaNPersists) horizon = std::min(horizon, EndOfCall(value));
    }
    // A value that each step hands to the next comes to its end only in the last.
    std::set<size_t> lasts;
    for (const auto& [key, tally] : tallies) {
      if (tally.last_skipped > 0) lasts.insert(tally.last_skipped);
    }
    for (const size_t i : lasts) Examine(values[i]);
  }

  Harm Examine(Value value) {
    const Impact impact = ImpactOf(flow_, value);
    const bool is_first_absorption =
        impact.is_absorbed && absorbed_sites_.insert(SiteOf(dump_, value)).second;
    if (impact.harm == Harm::kNone && !is_first_absorption) return impact.harm;
    if (values_visited_ > kMostValuesVisitedInAll && impact.harm <= gravest_harm_) {
      is_cut_short_ = true;
      return impact.harm;
    }
    Lineage lineage = LineageOf(flow_, coverage_, value);
    values_visited_ += lineage.values_visited;
    gravest_harm_ = std::max(gravest_harm_, impact.harm);
    if (impact.is_absorbed) NoteHarmless(lineage.origin(), impact.absorber);
    if (impact.harm != Harm::kNone) candidates_.push_back({std::move(lineage), impact.harm});
    return impact.harm;
  }

  double EndOfCall(Value value) const {
    const Call* call = flow_.CallOf(value);
    if (call == nullptr) return WallTimeOf(dump_, value);
    if (call->execution != kNone) return dump_.executions[call->execution].wall_time;
    return dump_.traces.wall_time(flow_.timeline().TraceAt(call->moments.end - 1));
  }

  void NoteHarmless(const Link& origin, std::optional<Value> absorber) {
    if (harmless_sites_.insert(SiteOf(dump_, origin.value)).second) {
      harmless_.push_back({origin, absorber});
    }
  }

  bool IsBenign(const CandidateCause& candidate) const {
    const std::vector<Link>& links = candidate.lineage.links;
    const bool was_absorbed_too = harmless_sites_.contains(OriginSite(candidate));
    if (candidate.harm == Harm::kLooseEnd && was_absorbed_too) return true;
    if (candidate.harm > Harm::kInfEscapes || links.back().fault == kNaN) return false;
    // An infinity that never became NaN is deliberate if the program spelled it out or makes it
    // at every step, unless arithmetic spread it over a whole result.
    const bool was_computed_with =
        std::any_of(links.begin() + 1, links.end(), [this](const Link& link) {
          const OpFamily family = flow_.FamilyOf(link.value);
          return IsArithmetic(family) || family == OpFamily::kOther;
        });
    const Cause cause = candidate.lineage.cause;
    const bool is_spelled_out =
        cause == Cause::kConstant || cause == Cause::kVariable ||
        (cause == Cause::kData && flow_.FamilyOf(links[0].value) == OpFamily::kRearrange);
    const Health outcome = HealthOf(dump_, links.back().value);
    if (is_spelled_out) return !was_computed_with || !IsWhollyBad(outcome);
    return links.back().fault == kNegInf && !IsWhollyBad(outcome) &&
           (was_absorbed_too || IsChronic(links[0].value));
  }

  bool IsChronic(Value value) const {
    const auto [known, is_new] = chronic_sites_.try_emplace(SiteOf(dump_, value));
    if (is_new) known->second = IsAlwaysBad(flow_, value);
    return known->second;
  }

  // The first of the gravest, where one that began during the run outweighs one as old as it.
  const CandidateCause& Gravest() const {
    const auto weight = [this](const CandidateCause& candidate) {
      return std::pair(candidate.harm, !IsChronic(candidate.lineage.origin().value) ||
                                           candidate.harm == Harm::kNaNPersists);
    };
    return *std::max_element(
        candidates_.begin(), candidates_.end(),
        [&](const CandidateCause& a, const CandidateCause& b) { return weight(a) < weight(b); });
  }

  // One mistake often has two origins: log(0) ruins the loss, and then its gradient 1/0 ruins the
  // weights. So take the earliest origin among the candidates of the same step. A mere infinity
  // must also be akin to the graver origin, as anything may be to a function that was not traced.
  const CandidateCause& EarliestOfStep(const CandidateCause& gravest) const {
    const Value later = gravest.lineage.origin().value;
    const CandidateCause* first = &gravest;
    for (const CandidateCause& candidate : candidates_) {
      const Link& origin = candidate.lineage.origin();
      if (candidate.harm == Harm::kLooseEnd || OriginTime(candidate) >= OriginTime(*first) ||
          flow_.IsRoutine(origin.value, origin.fault) ||
          RunsAgainBefore(flow_, origin.value, later)) {
        continue;
      }
      if (candidate.harm >= std::min(gravest.harm, Harm::kNaNEscapes) ||
          flow_.FamilyOf(later) == OpFamily::kCall || ShareAnInput(flow_, origin.value, later)) {
        first = &candidate;
      }
    }
    return *first;
  }

  const DataFlow& flow_;
  const Dump& dump_;
  Coverage coverage_;
  std::vector<CandidateCause> candidates_;  // In order of time.
  std::vector<HarmlessOrigin> harmless_;
  std::set<Site> harmless_sites_;
  std::set<Site> absorbed_sites_;
  size_t values_visited_ = 0;
  Harm gravest_harm_ = Harm::kNone;
  bool is_cut_short_ = false;
  mutable std::map<Site, bool> chronic_sites_;
};

}  // namespace

RootCause FindRootCause(const DataFlow& flow) { return RootCauseSearch(flow).Conclude(); }

}  // namespace loupe
