#include "features/debugger/neighbours.h"
#include "features/debugger/value_lookup.h"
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
  Digest digest;
  Cause cause = Cause::kComputed;
  std::optional<CallReport> call;
  std::vector<Neighbour> inputs;
  std::vector<SourceLine> context;
  LOUPE_FIELDS(Origin, digest, cause, call, inputs, context)
};

struct ChainLink {
  Digest digest;
  Route route = Route::kEdge;   // From the link before.
  uint32_t skipped_before = 0;  // Links left out of a long chain.
  bool is_first_nan = false;
  LOUPE_FIELDS(ChainLink, digest, route, skipped_before, is_first_nan)
};

struct OtherCause {
  Digest origin;
  std::string reason;
  LOUPE_FIELDS(OtherCause, origin, reason)
};

struct HarmlessReport {
  Digest origin;
  std::optional<Digest> absorber;
  LOUPE_FIELDS(HarmlessReport, origin, absorber)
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

// A long chain keeps its two ends and its first NaN.
std::vector<ChainLink> ChainOf(const Dump& dump, const std::vector<Link>& links) {
  const auto first_nan =
      std::find_if(links.begin(), links.end(), [](const Link& link) { return link.fault == kNaN; });
  std::vector<ChainLink> chain;
  uint32_t skipped = 0;
  for (size_t i = 0; i < links.size(); ++i) {
    const bool is_first_nan = std::cmp_equal(i, first_nan - links.begin());
    if (i < kMostLinks / 2 || links.size() - i <= kMostLinks / 2 || is_first_nan) {
      chain.push_back({DigestOf(dump, links[i].value), links[i].route, std::exchange(skipped, 0),
                       is_first_nan});
    } else {
      ++skipped;
    }
  }
  return chain;
}

Result<Why> Explain(const Scope& scope, const Nothing& /*arguments*/) {
  const DataFlow& flow = FlowOf(scope);
  const Dump& dump = flow.dump();
  const RootCause root = FindRootCause(flow);
  Why why{VerdictOn(flow, root)};
  if (root.main) {
    const Lineage& lineage = root.main->lineage;
    const Value value = lineage.origin().value;
    const Digest digest = DigestOf(dump, value);
    why.origin = {digest, lineage.cause, CallReportOf(flow, value), InputsOf(flow, value),
                  ContextOf(dump, digest.place)};
    why.chain = ChainOf(dump, lineage.links);
  }
  for (const CandidateCause& other : root.others) {
    if (why.others.size() == kMostAsides) break;
    why.others.push_back(
        {DigestOf(dump, other.lineage.origin().value), ReasonFor(flow, other.lineage).what});
  }
  for (const auto& [origin, absorber] : root.harmless) {
    if (why.harmless.size() == kMostAsides) break;
    why.harmless.push_back({DigestOf(dump, origin.value),
                            absorber ? std::optional(DigestOf(dump, *absorber)) : std::nullopt});
  }
  return why;
}

const QueryGroup kWhyQueries([](QueryTable& table) { table.Add("dump.why", Explain, kForPages); });

}  // namespace
}  // namespace loupe
