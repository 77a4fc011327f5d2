#include "features/root_cause/verdict.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "features/root_cause/reason.h"

namespace loupe {
namespace {

std::string RerunIn(DebugMode mode) {
  return "tf.debugging.experimental.enable_dump_debug_info(\n"
         "    \"debug\", tensor_debug_mode=\"" +
         NameOf(mode) +
         "\", circular_buffer_size=-1,\n"
         "    op_regex=None, tensor_dtypes=None)";
}

constexpr const char* kLostRecords =
    "The circular buffer dropped earlier records: by default only the latest 1000 are kept.";
constexpr const char* kFiltered = "op_regex or tensor_dtypes left some ops out of the dump.";
constexpr const char* kCutShort =
    "There are too many bad values to follow each one back, so a cause may have been missed.";

void Doubt(Verdict& verdict, Confidence confidence, std::string caveat) {
  verdict.confidence = std::max(verdict.confidence, confidence);
  verdict.caveats.push_back(std::move(caveat));
}

void DoubtAndRerun(Verdict& verdict, Confidence confidence, std::string caveat) {
  Doubt(verdict, confidence, std::move(caveat));
  verdict.rerun = RerunIn(DebugMode::kFullHealth);
}

// " at train.py:21", or nothing for a value without a stack.
std::string AtLine(const Dump& dump, uint32_t stack) {
  const Frame* frame = dump.code.UserFrame(stack);
  if (frame == nullptr) return "";
  const std::string& path = dump.code.FileOf(*frame)->path;
  return " at " + path.substr(path.find_last_of("/\\") + 1) + ":" + std::to_string(frame->line);
}

std::string Suspects(const DataFlow& flow, const Link& origin) {
  constexpr size_t kMostNamed = 4;
  std::set<uint32_t> named;
  std::string text;
  for (const Source& source : SourcesOf(flow, origin.value)) {
    for (const uint32_t id : source.skipped_ops) {
      if (!IsFloatOnly(flow.wiring().family(id)) || named.size() == kMostNamed ||
          !named.insert(id).second) {
        continue;
      }
      const Op& op = flow.dump().graphs.ops()[id];
      text += (text.empty() ? "" : ", ") + op.type + AtLine(flow.dump(), op.stack);
    }
  }
  return text.empty() ? "" : " Among those just before it, suspect " + text + ".";
}

void WeighEvidence(const DataFlow& flow, const RootCause& root, const CandidateCause& candidate,
                   Verdict& verdict) {
  const Lineage& lineage = candidate.lineage;
  const Link& origin = lineage.origin();
  const std::vector<Source> sources = SourcesOf(flow, origin.value);
  if (lineage.cause == Cause::kDropped) {
    DoubtAndRerun(verdict, Confidence::kUnsure, kLostRecords);
  } else if (lineage.cause == Cause::kFiltered) {
    DoubtAndRerun(verdict, Confidence::kUnsure, kFiltered + Suspects(flow, origin));
  } else if (lineage.cause == Cause::kData) {
    Doubt(verdict, Confidence::kLikely, "A dump does not record tensors that are fed in.");
    if (ModeOf(flow.dump(), origin.value) != DebugMode::kFullTensor) {
      verdict.caveats.back() += " FULL_TENSOR mode shows which of this op's elements are affected.";
      verdict.rerun = RerunIn(DebugMode::kFullTensor);
    }
  } else if (lineage.cause == Cause::kVariable) {
    Doubt(verdict, Confidence::kLikely, "A dump does not record a variable until it is read.");
  } else if (std::any_of(sources.begin(), sources.end(),
                         [](const Source& source) { return !source.value && !source.skips_ops; })) {
    Doubt(verdict, Confidence::kLikely,
          "An input of this op is not on record, so the value may have come in through it.");
  }
  if (root.coverage.lost_records && lineage.cause != Cause::kDropped) {
    DoubtAndRerun(verdict, Confidence::kLikely,
                  std::string(kLostRecords) + " An earlier cause may be among them.");
  }
  if (root.is_cut_short) Doubt(verdict, Confidence::kLikely, kCutShort);
  if (origin.fault == kUnspecified) {
    DoubtAndRerun(verdict, Confidence::kLikely, "CURT_HEALTH mode does not tell NaN from Inf.");
  }
  if (std::any_of(lineage.links.begin(), lineage.links.end(),
                  [](const Link& link) { return link.route == Route::kInferred; })) {
    Doubt(verdict, Confidence::kLikely,
          "A dump does not record edges between graphs. Links marked as inferred were matched by "
          "order and health.");
  }
  if (candidate.harm == Harm::kLooseEnd) {
    Doubt(verdict, Confidence::kLikely, "Nothing on record uses the bad value that it led to.");
  }
}

Verdict OnCandidate(const DataFlow& flow, const RootCause& root, const CandidateCause& candidate) {
  const Lineage& lineage = candidate.lineage;
  const Link& origin = lineage.origin();
  const Reason reason = ReasonFor(flow, lineage);
  const bool is_untraceable =
      lineage.cause == Cause::kDropped ||
      (lineage.cause == Cause::kFiltered && !IsFloatOnly(flow.FamilyOf(origin.value)));
  Verdict verdict{.outcome = is_untraceable ? Outcome::kUntraceable : Outcome::kFound,
                  .reason = reason.what,
                  .remedy = reason.remedy};

  const std::string first = NameOfFaults(origin.fault);
  const std::string op =
      TypeOf(flow.dump(), origin.value) + AtLine(flow.dump(), StackOf(flow.dump(), origin.value));
  const bool became_nan = origin.fault != kNaN && lineage.links.back().fault == kNaN;
  if (is_untraceable) {
    verdict.headline = "The " + first + " began before " + op + ", where the record first shows it";
  } else if (lineage.cause == Cause::kData) {
    verdict.headline = "The " + first + " came in with the data, and first shows in " + op;
  } else if (became_nan) {
    verdict.headline = "The NaN began as " + first + " in " + op;
  } else {
    verdict.headline = "The " + first + " began in " + op;
  }
  if (const std::optional<Value> forward = root.hidden_forward) {
    verdict.reason += ". This is the gradient of " + TypeOf(flow.dump(), *forward) +
                      AtLine(flow.dump(), StackOf(flow.dump(), *forward)) +
                      ", whose own bad value was dropped only on the way forward";
    verdict.remedy =
        "tf.where does not protect a gradient. Make that op's input safe first, with a second "
        "tf.where, so that neither branch is ever bad.";
  }
  WeighEvidence(flow, root, candidate, verdict);
  return verdict;
}

Verdict WithoutHealth(const Dump& dump) {
  Verdict verdict{.outcome = Outcome::kNoHealth,
                  .headline = "This dump does not say whether values are finite"};
  if (dump.traces.size() + dump.executions.size() == 0) {
    verdict.headline = "Nothing ran while this dump was recorded";
    DoubtAndRerun(verdict, Confidence::kUnsure,
                  "Turn dumping on before the model is built. Records are written when it is "
                  "turned off, or when the program ends.");
    return verdict;
  }
  const DebugMode mode = ModeOf(dump, dump.traces.size() > 0 ? TraceValue(0) : EagerValue(0, 0));
  const bool is_blind = mode == DebugMode::kNoTensor || mode == DebugMode::kShape;
  DoubtAndRerun(verdict, Confidence::kUnsure,
                is_blind ? NameOf(mode) + " mode records no health."
                         : "No float tensor was recorded. " + std::string(kFiltered));
  return verdict;
}

}  // namespace

Verdict VerdictOn(const DataFlow& flow, const RootCause& cause) {
  if (cause.main) return OnCandidate(flow, cause, *cause.main);
  if (!cause.coverage.has_health) return WithoutHealth(flow.dump());
  Verdict verdict{.headline = "This dump is healthy",
                  .reason = "no recorded tensor holds a NaN or an infinity"};
  if (const size_t alerts = flow.bad_values().size(); alerts > 0) {
    verdict.outcome = Outcome::kHarmless;
    verdict.headline = "No NaN or infinity did any harm";
    verdict.reason =
        "it has " + Counted(alerts, "alert") + ", all from values that went no further";
  }
  if (cause.coverage.lost_records) DoubtAndRerun(verdict, Confidence::kLikely, kLostRecords);
  if (cause.coverage.is_filtered) DoubtAndRerun(verdict, Confidence::kLikely, kFiltered);
  if (cause.is_cut_short) Doubt(verdict, Confidence::kLikely, kCutShort);
  return verdict;
}

}  // namespace loupe
