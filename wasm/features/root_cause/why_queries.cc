#include "features/debugger/neighbours.h"
#include "features/debugger/value_lookup.h"
#include "features/root_cause/names.h"
#include "features/root_cause/reason.h"
#include "features/root_cause/verdict.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr size_t kMostLinks = 60;
constexpr size_t kMostAsides = 20;
constexpr int32_t kContextLines = 3;

struct SourceLine {
  int32_t line = 0;
  std::string text;
  LOUPE_FIELDS(SourceLine, line, text)
};

// Where the lineage begins. That is the culprit, unless the outcome is "untraceable".
struct Origin {
  Digest digest;  // Its place is the line to look at: for a gradient, that of the forward op.
  Cause cause = Cause::kComputed;
  bool is_gradient = false;
  std::optional<Digest> forward;  // The op whose gradient it is.
  Role role = Role::kNone;
  std::string part;  // The name of the layer, loss, metric or optimizer, if known.
  Phase phase = Phase::kUnknown;
  std::optional<uint32_t> step;
  std::string when;  // The last two in words, or empty.
  std::optional<Growth> growth;
  std::optional<CallReport> call;
  std::vector<Neighbour> inputs;
  std::vector<SourceLine> context;
  LOUPE_FIELDS(Origin, digest, cause, is_gradient, forward, role, part, phase, step, when, growth,
               call, inputs, context)
};

struct ChainLink {
  Digest digest;
  Route route = Route::kEdge;   // From the link before.
  uint32_t skipped_before = 0;  // Links left out, because they repeat a line or the chain is long.
  bool is_first_nan = false;
  std::string part;      // "layer encoder", "the backward pass", or empty.
  std::string variable;  // The one that it came through or was written to, in words, or empty.
  LOUPE_FIELDS(ChainLink, digest, route, skipped_before, is_first_nan, part, variable)
};

struct OtherCause {
  Digest origin;
  std::string reason;
  LOUPE_FIELDS(OtherCause, origin, reason)
};

struct HarmlessReport {
  Digest origin;
  std::optional<Digest> absorber;
  bool is_skipped = false;  // The update of that step was left out.
  LOUPE_FIELDS(HarmlessReport, origin, absorber, is_skipped)
};

struct Why {
  Verdict verdict;
  std::optional<Origin> origin;
  std::vector<ChainLink> chain;  // From the origin to where the harm showed.
  std::vector<OtherCause> others;
  std::vector<HarmlessReport> harmless;
  LOUPE_FIELDS(Why, verdict, origin, chain, others, harmless)
};

std::vector<SourceLine> ContextOf(const Dump& dump, const std::optional<Place>& place) {
  std::vector<SourceLine> context;
  if (!place) return context;
  const auto lines = dump.ReadSourceLines(place->file);
  if (!lines) return context;
  const int64_t last =
      std::min(int64_t{place->line} + kContextLines, static_cast<int64_t>(lines->size()));
  for (int64_t line = std::max<int64_t>(int64_t{place->line} - kContextLines, 1); line <= last;
       ++line) {
    context.push_back({static_cast<int32_t>(line), (*lines)[line - 1]});
  }
  return context;
}

Digest CulpritDigest(const Dump& dump, const Culprit& culprit) {
  Digest digest = DigestOf(dump, culprit.link.value);
  digest.place = PlaceOf(dump.code, dump.code.UserFrame(culprit.stack));
  return digest;
}

std::string PartOfLink(const DataFlow& flow, Value value) {
  if (IsInPipeline(flow, value)) return "the input pipeline";
  const OpContext& context = flow.ContextOf(value);
  return context.is_gradient ? "the backward pass" : PartName(context);
}

// Of the links that follow each other on one line and in one part of the model, the last stands for
// all. A long chain keeps its two ends besides. The first NaN is always kept.
std::vector<ChainLink> ChainOf(const DataFlow& flow, const std::vector<Link>& links,
                               const Culprit& culprit) {
  const Dump& dump = flow.dump();
  const size_t first_nan = std::find_if(links.begin(), links.end(),
                                        [](const Link& link) { return link.fault == kNaN; }) -
                           links.begin();
  const auto is_in_variable = [&](size_t i) {
    return flow.FamilyOf(links[i].value) == OpFamily::kRead ||
           !flow.ContextOf(links[i].value).variable.empty();
  };
  const auto row_of = [&](size_t i) {
    return std::pair(dump.code.UserFrame(StackOf(dump, links[i].value)),
                     PartOfLink(flow, links[i].value));
  };
  std::vector<size_t> kept;
  for (size_t i = 0; i < links.size(); ++i) {
    if (i == 0 || i == first_nan || i + 1 == links.size() || is_in_variable(i) ||
        row_of(i) != row_of(i + 1)) {
      kept.push_back(i);
    }
  }
  std::vector<ChainLink> chain;
  size_t next = 0;
  for (size_t row = 0; row < kept.size(); ++row) {
    const size_t i = kept[row];
    if (row >= kMostLinks / 2 && kept.size() - row > kMostLinks / 2 && i != first_nan) continue;
    const Value value = links[i].value;
    ChainLink link{
        value == culprit.link.value ? CulpritDigest(dump, culprit) : DigestOf(dump, value),
        links[i].route, static_cast<uint32_t>(i - next), i == first_nan, PartOfLink(flow, value)};
    for (; next <= i; ++next) {
      if (links[next].route == Route::kInferred) link.route = Route::kInferred;
    }
    if (is_in_variable(i))
      link.variable = VariableName(flow, VariableRead(flow, value), flow.ContextOf(value));
    chain.push_back(std::move(link));
  }
  return chain;
}

Origin OriginOf(const DataFlow& flow, const RootCause& root, const Culprit& culprit) {
  const Dump& dump = flow.dump();
  const Value value = culprit.link.value;
  const OpContext& context = flow.ContextOf(culprit.op());
  Step step = StepOf(flow, value);
  if (root.coverage.lost_records && !flow.framework().records_outputs) step.number.reset();
  // The line that loaded a variable ran before any step.
  if (culprit.write) step = {};
  Origin origin{.digest = CulpritDigest(dump, culprit),
                .cause = root.main->lineage.cause,
                .is_gradient = culprit.is_gradient,
                .role = context.role,
                .part = context.name,
                .phase = step.phase,
                .step = step.number,
                .when = StepName(step),
                .growth = ReasonFor(flow, root.main->lineage, culprit).growth,
                .inputs = InputsOf(flow, culprit.suspects.values.empty() ? value : culprit.op())};
  if (culprit.forward) origin.forward = DigestOf(dump, culprit.op());
  if (!IsInPipeline(flow, value) && !culprit.write) origin.call = CallReportOf(flow, value);
  if (flow.FamilyOf(value) == OpFamily::kRead) origin.inputs.clear();
  origin.context = ContextOf(dump, origin.digest.place);
  return origin;
}

Result<Why> Explain(const Scope& scope, const Nothing& /*arguments*/) {
  const DataFlow& flow = FlowOf(scope);
  const Dump& dump = flow.dump();
  const RootCause root = FindRootCause(flow);
  Why why{VerdictOn(flow, root)};
  if (root.main) {
    const Culprit culprit = CulpritOf(flow, root.main->lineage);
    why.origin = OriginOf(flow, root, culprit);
    why.chain = ChainOf(flow, root.main->lineage.links, culprit);
  }
  for (const CandidateCause& other : root.others) {
    if (why.others.size() == kMostAsides) break;
    const Culprit culprit = CulpritOf(flow, other.lineage);
    why.others.push_back(
        {CulpritDigest(dump, culprit), ReasonFor(flow, other.lineage, culprit).what});
  }
  for (const auto& [origin, absorber, is_skipped] : root.harmless) {
    if (why.harmless.size() == kMostAsides) break;
    why.harmless.push_back({DigestOf(dump, origin.value),
                            absorber ? std::optional(DigestOf(dump, *absorber)) : std::nullopt,
                            is_skipped});
  }
  return why;
}

const QueryGroup kWhyQueries([](QueryTable& table) { table.Add("dump.why", Explain, kForPages); });

}  // namespace
}  // namespace loupe
