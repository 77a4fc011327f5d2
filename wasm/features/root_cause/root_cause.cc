#include "features/root_cause/root_cause.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "features/data_flow/gradients.h"
#include "features/data_flow/uses.h"
#include "features/data_flow/variables.h"
#include "features/root_cause/evidence.h"
#include "features/root_cause/growth.h"
#include "features/root_cause/op_relations.h"

namespace loupe {
namespace {

// What becomes of an op's value hardly changes from step to step, so a few times tell. Eager ops
// need more, because those of a backward pass share few stacks.
constexpr int kExaminedPerGraphSite = 2;
constexpr int kExaminedPerEagerSite = 64;

// A long chain with a use at each link would be followed back once for each.
constexpr size_t kMostValuesVisitedInAll = 1'000'000;

class RootCauseSearch {
 public:
  explicit RootCauseSearch(const DataFlow& flow)
      : flow_(flow), dump_(flow.dump()), coverage_(CoverageOf(flow)) {
    for (uint32_t i = 0; i < dump_.executions.size(); ++i) {
      const OpFamily family = flow.FamilyOf(EagerValue(i, 0));
      if (family == OpFamily::kSkippedStep) skipped_steps_.insert(dump_.executions[i].step);
      if (IsWrite(family)) last_eager_write_ = dump_.executions[i].wall_time;
    }
  }

  RootCause Conclude() {
    ExamineBadValues();
    for (CandidateCause& candidate : candidates_) candidate.is_skipped = IsSkipped(candidate);
    std::erase_if(candidates_, [this](const CandidateCause& candidate) {
      if (!IsBenign(candidate)) return false;
      NoteHarmless({candidate.lineage.origin(), std::nullopt, candidate.is_skipped});
      return true;
    });

    PreferReadsToRestores();

    RootCause found{.coverage = coverage_, .is_cut_short = is_cut_short_};
    if (!candidates_.empty()) {
      const CandidateCause& gravest = Gravest();
      const CandidateCause& main = EarliestBehind(gravest);
      found.main = main;
      found.left_and_returned =
          &main != &gravest && !Persists(main) && MayReturnAsData(main, gravest);
      found.others = OtherCauses(main);
      found.is_masked_forward = IsMaskedForward(main);
      found.first_written = FirstWritten();
      found.may_be_skipped =
          found.first_written.empty() && TrainsOnAfter(main) &&
          flow_.ContextOf(main.lineage.links.back().value).phase == Phase::kUnknown;
    }
    ListHarmless(found);
    return found;
  }

 private:
  template <typename Items, typename Test>
  static bool Any(const Items& items, Test test) {
    return std::any_of(items.begin(), items.end(), test);
  }

  static bool Persists(const CandidateCause& candidate) {
    return candidate.harm == Harm::kInfPersists || candidate.harm == Harm::kNaNPersists;
  }

  Site OriginSite(const CandidateCause& candidate) const {
    return SiteOf(dump_, candidate.lineage.origin().value);
  }
  static Value Blamed(const CandidateCause& candidate) { return candidate.lineage.blamed().value; }
  double OriginTime(const CandidateCause& candidate) const {
    return WallTimeOf(dump_, Blamed(candidate));
  }
  bool IsGradient(const Link& link) const { return flow_.ContextOf(link.value).is_gradient; }
  bool PassesGradient(const CandidateCause& candidate) const {
    return Any(candidate.lineage.links, [this](const Link& link) { return IsGradient(link); });
  }

  // The value itself or, for a gradient, that of its forward op.
  Value ForwardOrSelf(Value value) const {
    const auto [known, is_new] = forwards_.try_emplace(value, value);
    if (is_new) known->second = ForwardOf(flow_, value).value_or(Forward{value}).value;
    return known->second;
  }

  // Replicas, outputs, traced copies and gradients of one line's op are one op to the user.
  std::pair<std::string, const Frame*> LineOf(Value value) const {
    value = ForwardOrSelf(value);
    return {TypeOf(dump_, value), dump_.code.UserFrame(StackOf(dump_, value))};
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
      if (tally.examined >= (value.is_trace() ? kExaminedPerGraphSite : kExaminedPerEagerSite) &&
          !flow_.framework().records_outputs) {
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
    if (impact.is_checked) checked_sites_.insert(SiteOf(dump_, value));
    const bool is_first_absorption =
        impact.is_absorbed && absorbed_sites_.insert(SiteOf(dump_, value)).second;
    if (impact.harm == Harm::kNone && !is_first_absorption) return impact.harm;
    if (values_visited_ > kMostValuesVisitedInAll && impact.harm <= gravest_harm_) {
      is_cut_short_ = true;
      return impact.harm;
    }
    CandidateCause candidate{LineageOf(flow_, coverage_, value), impact.harm, impact.is_left_over};
    values_visited_ += candidate.lineage.values_visited;
    const Link origin = candidate.lineage.origin();
    if (impact.is_absorbed) {
      const bool is_skipped = impact.is_checked && !impact.absorber && PassesGradient(candidate);
      NoteHarmless({origin, impact.absorber, is_skipped});
    }
    if (impact.harm == Harm::kNone) return impact.harm;
    if (IsOnlyKept(candidate)) {
      kept_.push_back(origin);
      return Harm::kNone;
    }
    gravest_harm_ = std::max(gravest_harm_, impact.harm);
    candidates_.push_back(std::move(candidate));
    return impact.harm;
  }

  double EndOfCall(Value value) const {
    const Call* call = flow_.CallOf(value);
    if (call == nullptr) return WallTimeOf(dump_, value);
    if (call->execution != kNone) return dump_.executions[call->execution].wall_time;
    return dump_.traces.wall_time(flow_.timeline().TraceAt(call->moments.end - 1));
  }

  void NoteHarmless(const HarmlessOrigin& harmless) {
    if (harmless_sites_.insert(SiteOf(dump_, harmless.origin.value)).second) {
      harmless_.push_back(harmless);
    }
  }

  bool WasComputedWith(const CandidateCause& candidate) const {
    return Any(candidate.lineage.links, [this](const Link& link) {
      const OpFamily family = flow_.FamilyOf(link.value);
      return (IsArithmetic(family) && family != OpFamily::kCast) || family == OpFamily::kOther;
    });
  }

  // Data with holes may be stored, passed around and printed, and a buffer may start out as NaN or
  // as garbage. Only what is computed from them can do harm.
  bool IsOnlyKept(const CandidateCause& candidate) const {
    if (WasComputedWith(candidate)) return false;
    const Cause cause = candidate.lineage.cause;
    const Value origin = candidate.lineage.origin().value;
    if (flow_.FamilyOf(origin) == OpFamily::kUninitialized) return !Persists(candidate);
    if (flow_.framework().records_outputs) {
      const Value last = candidate.lineage.links.back().value;
      return !Persists(candidate) && (cause == Cause::kData || cause == Cause::kConstant) &&
             !IsTakenAsLoss(flow_, last) && !IsTakenBy(flow_, last, OpFamily::kFailure) &&
             !Any(candidate.lineage.links, [this](const Link& link) {
               return flow_.ContextOf(link.value).role == Role::kLoss;
             });
    }
    if (cause == Cause::kConstant) return Persists(candidate);
    return cause == Cause::kData && TypeOf(dump_, origin).find("PyFunc") == std::string::npos;
  }

  // A loss scaler, or the program itself, tests what it computed and leaves out the update. That is
  // as it should be, unless it happens at every step and a lower scale will not help.
  bool IsSkipped(const CandidateCause& candidate) const {
    const std::vector<Link>& links = candidate.lineage.links;
    const Value last = links.back().value;
    if (Persists(candidate) || IsTakenBy(flow_, last, OpFamily::kFailure)) return false;
    const auto is_checked = [this](const Link& link) {
      return checked_sites_.contains(SiteOf(dump_, link.value));
    };
    if (!last.is_trace() && skipped_steps_.contains(dump_.executions[last.index].step)) {
      return IsGradient(links[0]);
    }
    // A test in Python, of a norm that item() gave, is not on record. That training went on is.
    if (flow_.framework().records_outputs && IsGradient(links[0]) &&
        IsOverflow(flow_, candidate.lineage) && Recovers(flow_, last)) {
      return true;
    }
    // A test in NumPy leaves no record, but then training goes on with sound variables.
    if (PassesGradient(candidate))
      return Any(links, is_checked) || (IsGradient(links[0]) && TrainsOnAfter(candidate));
    return is_checked(links.back()) && candidate.is_left_over && !UsesOf(flow_, last).is_output &&
           flow_.FamilyOf(last) != OpFamily::kCall && Recovers(flow_, last);
  }

  bool TrainsOnAfter(const CandidateCause& candidate) const {
    const Value last = candidate.lineage.links.back().value;
    return candidate.is_left_over && !last.is_trace() && !flow_.framework().records_outputs &&
           gravest_harm_ != Harm::kNaNPersists && IsUpdatedAfter(last) && Recovers(flow_, last);
  }

  bool IsUpdatedAfter(Value value) const {
    if (!last_write_) last_write_ = std::max(last_eager_write_, LastWriteInGraphs(flow_));
    return *last_write_ > WallTimeOf(dump_, value);
  }

  bool IsBenign(const CandidateCause& candidate) const {
    const std::vector<Link>& links = candidate.lineage.links;
    const bool was_absorbed_too = harmless_sites_.contains(OriginSite(candidate));
    const Health outcome = HealthOf(dump_, links.back().value);
    for (const OpFamily end : {OpFamily::kStall, OpFamily::kFailure}) {
      if (IsTakenBy(flow_, links.back().value, end)) return false;
    }
    if (candidate.is_skipped)
      return IsOverflow(flow_, candidate.lineage) || !IsChronic(links[0].value);
    if (candidate.harm == Harm::kLooseEnd) return was_absorbed_too || IsDeadEnd(links.back().value);
    if (candidate.harm == Harm::kNaNPersists) return false;
    if (links.back().fault == kNaN) return IsShownAndMasked(candidate);
    // An infinity that never became NaN is deliberate if the program spelled it out or makes it
    // at every step, unless arithmetic spread it over a whole result.
    const Cause cause = candidate.lineage.cause;
    const bool is_spelled_out =
        cause == Cause::kConstant || cause == Cause::kVariable ||
        (cause == Cause::kData && PicksElements(flow_.FamilyOf(links[0].value)));
    if (Persists(candidate) && IsStartingValue(candidate, is_spelled_out)) return true;
    // So is the gain over a best loss that starts out infinite, or the range of data that is
    // masked.
    if ((is_spelled_out || (was_absorbed_too && !Persists(candidate))) &&
        flow_.framework().records_outputs && !IsTakenAsLoss(flow_, links.back().value) &&
        !PassesGradient(candidate)) {
      return true;
    }
    if (is_spelled_out) return !WasComputedWith(candidate) || !IsWhollyBad(outcome);
    return links.back().fault == kNegInf && !IsWhollyBad(outcome) &&
           (was_absorbed_too || IsChronic(links[0].value));
  }

  // Eager code sets a running minimum or maximum to an infinity, which it may negate, or give as a
  // Python number to a product. Any harm that this does shows when the variable is read.
  bool IsStartingValue(const CandidateCause& candidate, bool is_spelled_out) const {
    const std::vector<Link>& links = candidate.lineage.links;
    const Value last = links.back().value;
    if (last.is_trace() || flow_.framework().records_outputs || PassesGradient(candidate))
      return false;
    if (is_spelled_out) return true;
    return links.size() == 1 && flow_.FamilyOf(last) == OpFamily::kProduct &&
           IsWhollyBad(HealthOf(dump_, last)) && Evidence(flow_, last).HasUnseenInput() &&
           WritesOf(flow_, last)[0].replaces_all &&
           GrowthBefore(flow_, last).onset == Onset::kAtOnce;
  }

  // The scores of classes that did not occur may be shown as they are, and left out of their mean.
  bool IsShownAndMasked(const CandidateCause& candidate) const {
    const std::vector<Link>& links = candidate.lineage.links;
    const Health shown = HealthOf(dump_, links.back().value);
    // On a GPU a recorder does not count.
    const bool is_counted = shown.level >= HealthLevel::kCounts;
    if (is_counted ? IsWhollyBad(shown) : !flow_.framework().records_outputs) return false;
    for (auto link = links.rbegin(); link != links.rend(); ++link) {
      const Site site = SiteOf(dump_, link->value);
      // A framework with a recorder may have a mean that ignores NaN, and so needs no test.
      if (absorbed_sites_.contains(site) &&
          (checked_sites_.contains(site) || flow_.framework().records_outputs)) {
        return true;
      }
      if (IsArithmetic(flow_.FamilyOf(link->value))) break;
    }
    return false;
  }

  // Whether the record shows that the program went on without the value. The results of a call that
  // returned are on record, and so is what eager code later wrote to its variables.
  bool IsDeadEnd(Value value) const {
    if (coverage_.is_filtered) return false;
    if (!value.is_trace()) return last_eager_write_ > WallTimeOf(dump_, value);
    return flow_.CallOf(value)->execution != kNone || flow_.ContextOf(value).is_gradient;
  }

  bool IsChronic(Value value) const {
    const auto [known, is_new] = chronic_sites_.try_emplace(SiteOf(dump_, value));
    if (is_new) known->second = IsAlwaysBad(flow_, value);
    return known->second;
  }

  // The record does not link a restored tensor to its variable, and a read of that gives its name.
  void PreferReadsToRestores() {
    const auto begins_with = [this](OpFamily family) {
      return [this, family](const CandidateCause& candidate) {
        return candidate.lineage.cause == Cause::kVariable &&
               flow_.FamilyOf(candidate.lineage.origin().value) == family;
      };
    };
    if (!flow_.framework().records_outputs && Any(candidates_, begins_with(OpFamily::kRead)))
      std::erase_if(candidates_, begins_with(OpFamily::kRestore));
  }

  // The first of the gravest, where one that began during the run outweighs one as old as it.
  const CandidateCause& Gravest() const {
    const auto weight = [this](const CandidateCause& candidate) {
      return std::tuple(
          candidate.harm, !IsOfMetric(candidate),
          !IsChronic(candidate.lineage.origin().value) || candidate.harm == Harm::kNaNPersists);
    };
    return *std::max_element(
        candidates_.begin(), candidates_.end(),
        [&](const CandidateCause& a, const CandidateCause& b) { return weight(a) < weight(b); });
  }

  bool IsOfMetric(const CandidateCause& candidate) const {
    return flow_.ContextOf(candidate.lineage.origin().value).role == Role::kMetric;
  }

  // The record does not follow a tensor that is turned into an array and back.
  bool MayReturnAsData(const CandidateCause& earlier, const CandidateCause& later) const {
    const Link& last = earlier.lineage.links.back();
    return (later.lineage.cause == Cause::kData || later.lineage.cause == Cause::kVariable) &&
           earlier.lineage.cause == Cause::kComputed && earlier.is_left_over &&
           !last.value.is_trace() && WallTimeOf(dump_, last.value) < OriginTime(later) &&
           (later.lineage.origin().fault & kInf & ~FaultsOf(dump_, last.value)) == 0;
  }

  // One mistake often has several origins. log(0) ruins the loss, and then its gradient 1/0 ruins
  // the weights. Growing weights overflow first in one op, and later in another.
  bool LeadsTo(const CandidateCause& earlier, const CandidateCause& later) const {
    const Link& origin = earlier.lineage.blamed();
    const Value consequence = Blamed(later);
    if (MayReturnAsData(earlier, later)) return true;
    if (earlier.harm == Harm::kLooseEnd || (IsOfMetric(earlier) && !IsOfMetric(later)) ||
        flow_.IsRoutine(origin.value, origin.fault)) {
      return false;
    }
    if (earlier.harm == Harm::kInfPersists && earlier.lineage.cause == Cause::kComputed)
      return true;
    if (IsOverflow(flow_, earlier.lineage) && IsOverflow(flow_, later.lineage)) return true;
    if (RunsAgainBefore(flow_, origin.value, consequence)) return false;
    return earlier.harm >= std::min(later.harm, Harm::kNaNEscapes) ||
           IsWhollyBad(HealthOf(dump_, earlier.lineage.links.back().value)) ||
           flow_.FamilyOf(consequence) == OpFamily::kCall ||
           LineOf(origin.value) == LineOf(consequence) ||
           ShareAnInput(flow_, origin.value, consequence);
  }

  // Of the candidates with the earliest origin that leads to the gravest, the one that did most.
  const CandidateCause& EarliestBehind(const CandidateCause& gravest) const {
    const CandidateCause* first = &gravest;
    for (const CandidateCause& candidate : candidates_) {
      const bool is_same = Blamed(candidate) == Blamed(*first);
      if (is_same ? candidate.harm > first->harm
                  : OriginTime(candidate) < OriginTime(*first) && LeadsTo(candidate, gravest)) {
        first = &candidate;
      }
    }
    return *first;
  }

  std::vector<Value> FirstWritten() const {
    std::vector<Value> written;
    for (const CandidateCause& candidate : candidates_) {
      const Value last = candidate.lineage.links.back().value;
      if (Persists(candidate) && (written.empty() || EndOfCall(last) == EndOfCall(written[0])))
        written.push_back(last);
    }
    return written;
  }

  bool IsMaskedForward(const CandidateCause& main) const {
    if (!PassesGradient(main)) return false;
    const Value forward = ForwardOrSelf(main.lineage.origin().value);
    const auto is_selection = [this](Value value) {
      return flow_.FamilyOf(value) == OpFamily::kSelect && !flow_.ContextOf(value).is_gradient &&
             FaultsOf(dump_, value) == 0;
    };
    const Site site = SiteOf(dump_, forward);
    if (Any(candidates_, [&](const CandidateCause& candidate) {
          return OriginSite(candidate) == site && !PassesGradient(candidate);
        })) {
      return false;
    }
    // The bad value may pass a few more ops before the selection.
    std::vector<Value> reached = {forward};
    for (size_t i = 0; i < std::min<size_t>(reached.size(), 64); ++i) {
      for (const Value use : UsesOf(flow_, reached[i]).values) {
        if (is_selection(use) && (i > 0 || main.lineage.cause == Cause::kComputed)) return true;
        if (FaultsOf(dump_, use) != 0 && !flow_.ContextOf(use).is_gradient) reached.push_back(use);
      }
    }
    return false;
  }

  // What arose after the main cause had spoilt a variable, or came in unseen after it, may be the
  // same fault again.
  std::vector<CandidateCause> OtherCauses(const CandidateCause& main) const {
    std::set lines = {LineOf(Blamed(main))};
    double spoilt = INFINITY;
    for (const CandidateCause& candidate : candidates_) {
      if (Persists(candidate))
        spoilt = std::min(spoilt, WallTimeOf(dump_, candidate.lineage.links.back().value));
    }
    std::vector<CandidateCause> others;
    for (const CandidateCause& candidate : candidates_) {
      const Cause cause = candidate.lineage.cause;
      const bool is_later = OriginTime(candidate) > OriginTime(main);
      const bool may_be_same =
          is_later && (cause > Cause::kConstant || OriginTime(candidate) > spoilt ||
                       (LeadsTo(main, candidate) && IsGradient(candidate.lineage.blamed())) ||
                       (IsOverflow(flow_, candidate.lineage) && IsOverflow(flow_, main.lineage)));
      if (candidate.harm > Harm::kLooseEnd && cause <= Cause::kVariable && !may_be_same &&
          lines.insert(LineOf(Blamed(candidate))).second) {
        others.push_back(candidate);
      }
    }
    return others;
  }

  void ListHarmless(RootCause& found) {
    for (const Link& origin : kept_) NoteHarmless({origin});
    std::set<Site> blamed_sites;
    for (const CandidateCause& candidate : candidates_) {
      if (candidate.harm > Harm::kLooseEnd) blamed_sites.insert(OriginSite(candidate));
    }
    if (found.main) {
      blamed_sites.insert(OriginSite(*found.main));
      blamed_sites.insert(SiteOf(dump_, ForwardOrSelf(found.main->lineage.origin().value)));
    }
    std::set<decltype(LineOf({}))> lines;
    bool has_skipped = false;
    for (const HarmlessOrigin& harmless : harmless_) {
      const Link& origin = harmless.origin;
      if (blamed_sites.contains(SiteOf(dump_, origin.value))) continue;
      // A stored copy of the culprit's value is no second source.
      const OpFamily family = flow_.FamilyOf(origin.value);
      if (found.main && !harmless.absorber && !IsArithmetic(family) &&
          family != OpFamily::kConstant)
        continue;
      if (harmless.is_skipped && std::exchange(has_skipped, true)) continue;
      const bool is_aftermath =
          found.main && WallTimeOf(dump_, origin.value) >= OriginTime(*found.main) &&
          !flow_.IsRoutine(origin.value, origin.fault) && family != OpFamily::kConstant;
      if (!is_aftermath && lines.insert(LineOf(origin.value)).second)
        found.harmless.push_back(harmless);
    }
  }

  const DataFlow& flow_;
  const Dump& dump_;
  Coverage coverage_;
  std::set<uint32_t> skipped_steps_;
  double last_eager_write_ = -INFINITY;
  std::vector<CandidateCause> candidates_;  // In order of time.
  std::vector<HarmlessOrigin> harmless_;
  std::vector<Link> kept_;
  std::set<Site> harmless_sites_;  // Of origins.
  std::set<Site> absorbed_sites_;
  std::set<Site> checked_sites_;
  size_t values_visited_ = 0;
  Harm gravest_harm_ = Harm::kNone;
  bool is_cut_short_ = false;
  mutable std::optional<double> last_write_;
  mutable std::map<Site, bool> chronic_sites_;
  mutable std::map<Value, Value> forwards_;
};

}  // namespace

bool IsOverflow(const DataFlow& flow, const Lineage& lineage) {
  const Link& origin = lineage.origin();
  const OpFamily family = flow.FamilyOf(origin.value);
  const bool is_positive_power = family == OpFamily::kPow && (origin.fault & kInf) != 0 &&
                                 Evidence(flow, origin.value).HasNegatives(1) == false;
  return lineage.cause == Cause::kComputed && (CanOnlyOverflow(family) || is_positive_power) &&
         (family != OpFamily::kMean || origin.fault != kNaN);
}

RootCause FindRootCause(const DataFlow& flow) { return RootCauseSearch(flow).Conclude(); }

}  // namespace loupe
