#include <set>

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

bool IsInVariable(const DataFlow& flow, Value value) {
  return flow.FamilyOf(value) == OpFamily::kRead || !flow.ContextOf(value).variable.empty();
}

// Whether two values are of one line and one part of the model. What wraps a loss, an optimizer or
// a cell counts as the same part.
bool AreOneRow(const DataFlow& flow, Value a, Value b) {
  const Dump& dump = flow.dump();
  const OpContext& one = flow.ContextOf(a);
  const OpContext& other = flow.ContextOf(b);
  const std::string outer = one.name.substr(0, one.name.find('/'));
  return dump.code.UserFrame(StackOf(dump, a)) == dump.code.UserFrame(StackOf(dump, b)) &&
         IsInPipeline(flow, a) == IsInPipeline(flow, b) && one.is_gradient == other.is_gradient &&
         (one.is_gradient ||
          (one.role == other.role &&
           (one.role != Role::kLayer || outer == other.name.substr(0, other.name.find('/')))));
}

// The links that get a row. The two ends, the culprit, the first NaN and the first read of each
// variable always do. Of others that follow each other on one line, the last does if none of them
// has a row yet, and if its op did not come up in an earlier step or iteration.
std::vector<size_t> RowsOf(const DataFlow& flow, const std::vector<Link>& links, size_t first_nan,
                           Value culprit) {
  std::vector<size_t> rows;
  std::set<Site> shown;
  bool has_row = false;
  for (size_t i = 0; i < links.size(); ++i) {
    const Value value = links[i].value;
    const bool ends_run = i + 1 == links.size() || !AreOneRow(flow, value, links[i + 1].value);
    const bool is_new = shown.insert(SiteOf(flow.dump(), value)).second;
    if (i == 0 || i == first_nan || i + 1 == links.size() || value == culprit ||
        (is_new && (IsInVariable(flow, value) || (ends_run && !has_row)))) {
      rows.push_back(i);
      has_row = true;
    }
    if (ends_run) has_row = false;
  }
  return rows;
}

// A long chain keeps its two ends and its first NaN.
std::vector<ChainLink> ChainOf(const DataFlow& flow, const std::vector<Link>& links,
                               const Culprit& culprit) {
  const Dump& dump = flow.dump();
  const size_t first_nan = std::find_if(links.begin(), links.end(),
                                        [](const Link& link) { return link.fault == kNaN; }) -
                           links.begin();
  const std::vector<size_t> kept = RowsOf(flow, links, first_nan, culprit.link.value);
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
    if (IsInVariable(flow, value))
      link.variable = VariableName(flow, VariableRead(flow, value), flow.ContextOf(value));
    chain.push_back(std::move(link));
  }
  return chain;
}

Origin OriginOf(const DataFlow& flow, const RootCause& root, const Culprit& culprit) {
  const Dump& dump = flow.dump();
  const Value value = culprit.link.value;
  const OpContext& context = flow.ContextOf(culprit.op());
  const TrainingStep step = StepOfCulprit(flow, root.coverage, root.main->lineage, culprit);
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
