#include "features/root_cause/lineage.h"

#include <algorithm>
#include <functional>
#include <set>
#include <tuple>

#include "features/data_flow/gradients.h"
#include "features/data_flow/variables.h"
#include "features/root_cause/evidence.h"

namespace loupe {
namespace {

constexpr size_t kMostValuesVisited = 200'000;

Faults Worst(Faults faults) {
  return *std::find_if(kEachFault.begin(), kEachFault.end(),
                       [faults](Faults fault) { return (faults & fault) != 0; });
}

// What the op did to its inputs. A call without traces may have done anything.
OpFamily Behaviour(const DataFlow& flow, Value value) {
  if (IsCopy(flow, value)) return OpFamily::kIdentity;
  const OpFamily family = flow.FamilyOf(value);
  return family == OpFamily::kCall ? OpFamily::kOther : family;
}

// A quotient is never infinite through its denominator, and NaN from infinities only if both are.
bool DivisionPassesOn(const Dump& dump, const std::vector<Source>& sources, const Source& source,
                      Faults fault) {
  if ((fault & kInf) != 0) return source.input != 1;
  return fault != kNaN || std::any_of(sources.begin(), sources.end(), [&](const Source& other) {
           return other.input != source.input &&
                  (!other.value || FaultsOf(dump, *other.value) != 0);
         });
}

// A sum makes NaN of infinities only if both signs meet. With one on record and an input that is
// not, the NaN came in through that input.
bool SumLacksASign(const Dump& dump, const std::vector<Source>& sources) {
  Faults faults = 0;
  bool has_unseen_input = false;
  for (const Source& source : sources) {
    if (source.value) faults |= FaultsOf(dump, *source.value);
    has_unseen_input = has_unseen_input || (!source.value && !source.skips_ops);
  }
  return has_unseen_input && (faults == kPosInf || faults == kNegInf);
}

// An infinity that the op took without harm last time does not explain a new fault that the op
// can make by itself: exp() of masked logits overflows because of the other logits.
bool WasTolerated(const DataFlow& flow, const Link& link, uint32_t input, Faults infinity) {
  if (flow.FamilyOf(link.value) == OpFamily::kOther ||
      !CanMake(Behaviour(flow, link.value), link.fault)) {
    return false;
  }
  const std::optional<Value> previous = flow.Previous(link.value);
  if (!previous || FaultsOf(flow.dump(), *previous) != 0) return false;
  const std::vector<Source> sources = SourcesOf(flow, *previous);
  return std::any_of(sources.begin(), sources.end(), [&](const Source& source) {
    return source.input == input && source.value &&
           (FaultsOf(flow.dump(), *source.value) & infinity) != 0;
  });
}

// The faults of earlier values that can have led to this one.
std::vector<Link> Parents(const DataFlow& flow, const Link& link,
                          const std::vector<Source>& sources) {
  const Dump& dump = flow.dump();
  const OpFamily behaviour = Behaviour(flow, link.value);
  std::vector<Link> parents;
  if ((behaviour == OpFamily::kSum || behaviour == OpFamily::kMean) && link.fault == kNaN &&
      SumLacksASign(dump, sources))
    return parents;
  for (const Source& source : sources) {
    if (!source.value) continue;
    const bool is_direct = !source.skips_ops && behaviour != OpFamily::kRead;
    const Faults faults = FaultsOf(dump, *source.value) &
                          FaultsLeadingTo(is_direct ? behaviour : OpFamily::kOther, link.fault);
    for (const Faults fault : kEachFault) {
      if ((faults & fault) == 0) continue;
      if ((fault & kInf) != 0 && WasTolerated(flow, link, source.input, fault)) continue;
      if ((fault & kInf) != 0 && is_direct && behaviour == OpFamily::kDivide &&
          !DivisionPassesOn(dump, sources, source, link.fault)) {
        continue;
      }
      parents.push_back({*source.value, fault, source.route});
    }
  }
  const auto is_nan = [](const Link& parent) { return parent.fault == kNaN; };
  if (std::any_of(parents.begin(), parents.end(), is_nan))
    std::erase_if(parents, std::not_fn(is_nan));
  return parents;
}

Cause CauseOf(const DataFlow& flow, const Coverage& coverage, const Link& origin) {
  const Evidence evidence(flow, origin.value);
  const std::vector<Source>& sources = evidence.sources();
  const auto any = [&](auto test) { return std::any_of(sources.begin(), sources.end(), test); };
  const OpFamily family = flow.FamilyOf(origin.value);
  if (family == OpFamily::kConstant) return Cause::kConstant;
  if (family == OpFamily::kUnrecorded) return Cause::kDropped;
  if (family == OpFamily::kReceive) return Cause::kReceived;
  if (family == OpFamily::kRestore) return Cause::kVariable;
  const bool comes_from_elsewhere =
      family == OpFamily::kRead || family == OpFamily::kCall || family == OpFamily::kArgument;
  if (coverage.lost_records &&
      (comes_from_elsewhere || any([](const Source& s) { return s.is_missing; }))) {
    return Cause::kDropped;
  }
  if (coverage.is_filtered &&
      (comes_from_elsewhere || any([](const Source& s) { return s.skips_ops; }))) {
    return Cause::kFiltered;
  }
  if (family == OpFamily::kRead) {
    const std::optional<UnseenWrite> write = UnseenWriteBehind(flow, origin.value);
    const bool is_hidden =
        write && write->family == OpFamily::kCall && write->role != Role::kLoading;
    return is_hidden ? Cause::kUntraced : Cause::kVariable;
  }
  if (family == OpFamily::kCall) return Cause::kUntraced;
  // Of a backward function, only the inner functions are traced.
  const Cause unseen = BackwardCallOf(flow, origin.value) ? Cause::kUntraced : Cause::kData;
  if (family == OpFamily::kFeed || family == OpFamily::kArgument) {
    return flow.ContextOf(origin.value).role == Role::kLoading ? Cause::kVariable : unseen;
  }
  if (evidence.CouldMake(origin.fault)) return Cause::kComputed;
  if (any([](const Source& s) { return !s.value && s.is_untraced_call; })) return Cause::kUntraced;
  // Eager code passes a Python number straight to the op that fills or selects with it.
  const bool is_mask =
      !origin.value.is_trace() && (origin.fault & kInf) != 0 && PicksElements(family);
  if (is_mask || (PicksElements(family) && flow.framework().records_outputs))
    return Cause::kConstant;
  return evidence.HasUnseenInput() ? unseen : Cause::kComputed;
}

// torch.load() gives both weights and data.
bool IsLoadedData(const DataFlow& flow, const std::vector<Link>& links) {
  if (!flow.framework().records_outputs || flow.FamilyOf(links[0].value) != OpFamily::kRestore)
    return false;
  for (const Link& link : links) {
    const OpFamily family = flow.FamilyOf(link.value);
    if (IsArithmetic(family) && family != OpFamily::kCast) break;
    if (!flow.ContextOf(link.value).variable.empty()) return false;
  }
  return true;
}

// The op that makes NaN of a deliberate infinity, or that lets it through after it had taken it out
// in earlier steps, as a maximum does once a whole row is masked.
size_t WhereItWentWrong(const DataFlow& flow, const std::vector<Link>& links) {
  for (size_t i = 0; i < links.size(); ++i) {
    if (links[i].fault == kNaN) return i;
    if (i == 0 || !flow.IsRoutine(links[i - 1].value, links[i - 1].fault)) continue;
    if (!flow.IsRoutine(links[i].value, kAnyFault) && flow.Previous(links[i].value)) return i;
  }
  return 0;
}

// Smaller is likelier to be the one that did the harm.
auto Suspicion(const DataFlow& flow, const Link& origin) {
  const OpFamily family = flow.FamilyOf(origin.value);
  const bool is_literal = family == OpFamily::kConstant || PicksElements(family);
  const bool may_be_neg_inf =
      origin.fault == kNegInf || (origin.fault == kUnspecified && family == OpFamily::kLog);
  return std::tuple(flow.IsRoutine(origin.value, origin.fault), is_literal, may_be_neg_inf,
                    WallTimeOf(flow.dump(), origin.value));
}

}  // namespace

Lineage LineageOf(const DataFlow& flow, const Coverage& coverage, Value value) {
  struct Visit {
    Link link;  // Its route leads to the child.
    size_t child;
  };
  std::vector<Visit> visits = {{{value, Worst(FaultsOf(flow.dump(), value))}, 0}};
  std::set<std::pair<Value, Faults>> seen = {{value, visits[0].link.fault}};
  std::optional<size_t> best;
  for (size_t i = 0; i < visits.size() && i < kMostValuesVisited; ++i) {
    const Link link = visits[i].link;
    const std::vector<Link> parents = Parents(flow, link, SourcesOf(flow, link.value));
    for (const Link& parent : parents) {
      if (seen.emplace(parent.value, parent.fault).second) visits.push_back({parent, i});
    }
    if (parents.empty() && (!best || Suspicion(flow, link) < Suspicion(flow, visits[*best].link))) {
      best = i;
    }
  }

  Lineage lineage{.values_visited = visits.size()};
  Route route = Route::kEdge;
  for (size_t i = best.value_or(visits.size() - 1);; i = visits[i].child) {
    lineage.links.push_back(visits[i].link);
    std::swap(route, lineage.links.back().route);
    if (i == 0) break;
  }
  lineage.cause = best ? CauseOf(flow, coverage, lineage.origin()) : Cause::kDropped;
  if (IsLoadedData(flow, lineage.links)) lineage.cause = Cause::kData;
  if (lineage.cause == Cause::kConstant && flow.framework().blames_conversion) {
    lineage.blamed_link = WhereItWentWrong(flow, lineage.links);
  }
  return lineage;
}

}  // namespace loupe
