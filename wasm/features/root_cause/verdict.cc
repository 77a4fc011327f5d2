#include "features/root_cause/verdict.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "features/root_cause/evidence.h"
#include "features/root_cause/names.h"
#include "features/root_cause/reason.h"

namespace loupe {
namespace {

constexpr const char* kLostRecords =
    "The circular buffer dropped earlier records: by default only the latest 1000 are kept.";
constexpr const char* kFiltered = "op_regex or tensor_dtypes left some ops out of the dump.";
constexpr const char* kCutShort =
    "There are too many bad values to follow each one back, so a cause may have been missed.";

constexpr size_t kMostSuspectsNamed = 4;

class VerdictWriter {
 public:
  VerdictWriter(const DataFlow& flow, const RootCause& root)
      : flow_(flow), dump_(flow.dump()), root_(root) {}

  Verdict Finish() && {
    if (root_.main) {
      OnHarm(*root_.main);
    } else if (!root_.coverage.has_health) {
      WithoutHealth();
    } else {
      WithoutHarm();
    }
    if (dump_.metadata) {
      for (const std::string& note : dump_.metadata->notes) Doubt(Confidence::kCertain, note);
      for (const std::string& gap : dump_.metadata->gaps) {
        Doubt(root_.main ? Confidence::kLikely : Confidence::kUnsure, gap);
        if (root_.main) continue;
        verdict_.outcome = Outcome::kNoHealth;
        verdict_.headline = "No harm shows, but the record is not complete";
      }
    }
    return std::move(verdict_);
  }

 private:
  void Doubt(Confidence confidence, std::string caveat) {
    verdict_.confidence = std::max(verdict_.confidence, confidence);
    verdict_.caveats.push_back(std::move(caveat));
  }

  void DoubtAndRerun(Confidence confidence, std::string caveat) {
    Doubt(confidence, std::move(caveat));
    verdict_.rerun = RecipeFor(flow_.framework(), DebugMode::kFullHealth);
  }

  // A recorder has no mode that would show more.
  void SuggestValues(const std::string& caveat, Value value) {
    if (ModeOf(dump_, value) == DebugMode::kFullTensor || flow_.framework().records_outputs) return;
    Doubt(Confidence::kCertain, caveat);
    verdict_.rerun = RecipeFor(flow_.framework(), DebugMode::kFullTensor);
  }

  void Advise(Remedy remedy) { verdict_.remedy = TextOf(flow_.framework(), remedy); }

  std::string OpAtLine(Value value) const {
    return TypeOf(dump_, value) + AtLine(dump_, StackOf(dump_, value));
  }

  std::string FilteredSuspects(const Link& origin) const {
    std::set<uint32_t> named;
    std::string text;
    for (const Source& source : SourcesOf(flow_, origin.value)) {
      for (const uint32_t id : source.skipped_ops) {
        if (!MayBeBlamedUnseen(flow_.wiring().family(id)) || named.size() == kMostSuspectsNamed ||
            !named.insert(id).second) {
          continue;
        }
        const Op& op = dump_.graphs.ops()[id];
        text += (text.empty() ? "" : ", ") + op.type + AtLine(dump_, op.stack);
      }
    }
    return text.empty() ? "" : " Among those just before it, suspect " + text + ".";
  }

  static bool MayBeBlamedUnseen(OpFamily family) {
    return IsFloatOnly(family) && CanMake(family, kAnyFault);
  }

  void WeighUntracedGradient(const SlopeSuspects& suspects) {
    std::string caveat = "The gradient of a function is not traced, so this op was chosen ";
    caveat += suspects.is_shown ? "because it was at a point where its slope is not finite."
                                : "only because its slope can be infinite.";
    for (size_t i = 1; i < std::min(suspects.values.size(), kMostSuspectsNamed); ++i) {
      caveat += (i == 1 ? " Suspect also " : ", ") + OpAtLine(suspects.values[i]);
    }
    if (suspects.values.size() > 1) caveat += ".";
    Doubt(suspects.is_shown && suspects.values.size() == 1 ? Confidence::kLikely
                                                           : Confidence::kUnsure,
          caveat);
    Doubt(Confidence::kLikely, std::string(TextOf(flow_.framework(), Remedy::kUntracedGradient)));
  }

  // The reason must follow from the op's inputs, and no other way in must be open.
  void WeighComputed(const Culprit& culprit) {
    const Link& origin = culprit.link;
    const Evidence inputs(flow_, origin.value);
    const OpFamily family = flow_.FamilyOf(origin.value);
    if (family == OpFamily::kUninitialized) return;
    if (inputs.HasEmptyInput()) return;
    if (inputs.HasUnseenInput() && !flow_.framework().records_outputs &&
        !(culprit.forward && HasSingularity(flow_.FamilyOf(culprit.op())))) {
      Doubt(Confidence::kLikely,
            "An input of this op is not on record, so the value may have come in through it.");
    }
    if (inputs.HasBadInput()) {
      Doubt(Confidence::kLikely,
            "An input of this op was not finite either, though that does not explain its result.");
    } else if (!inputs.CouldMake(origin.fault) && !culprit.forward) {
      Doubt(CanOnlyOverflow(family) ? Confidence::kLikely : Confidence::kUnsure,
            "The inputs on record do not explain this op's result.");
    }
    if (culprit.forward && !culprit.forward->is_sure) {
      Doubt(Confidence::kLikely, "The gradient would also fit an op of this kind on another line.");
    } else if (culprit.is_gradient && !culprit.forward && flow_.framework().context_of != nullptr &&
               flow_.ContextOf(origin.value).is_built_in) {
      Doubt(Confidence::kLikely,
            "The record does not show which forward op this gradient belongs to.");
    }
  }

  void WeighOrigin(const Lineage& lineage, const Culprit& culprit) {
    switch (lineage.cause) {
      case Cause::kDropped:
        return DoubtAndRerun(Confidence::kUnsure, flow_.framework().records_outputs
                                                      ? "The op that made it is not on record."
                                                      : kLostRecords);
      case Cause::kFiltered:
        return DoubtAndRerun(Confidence::kUnsure, kFiltered + FilteredSuspects(culprit.link));
      case Cause::kReceived:
        return Doubt(Confidence::kUnsure, "This dump holds the ops of one process only.");
      case Cause::kUntraced:
        if (culprit.forward) return WeighUntracedGradient(culprit.suspects);
        if (culprit.is_gradient)
          return Doubt(Confidence::kUnsure, "The gradient of a function is not traced.");
        return DoubtAndRerun(Confidence::kUnsure,
                             "A function is not recorded if it is compiled, or was first called "
                             "before dumping began.");
      case Cause::kData:
        Doubt(Confidence::kLikely, "A dump does not record how the data that is fed in was made.");
        return SuggestValues("FULL_TENSOR mode shows which of this op's elements are affected.",
                             culprit.link.value);
      case Cause::kVariable:
        if (flow_.FamilyOf(culprit.link.value) != OpFamily::kRead) {
          if (flow_.framework().records_outputs) return;
          return Doubt(Confidence::kLikely, "The dump does not show which variable took it.");
        }
        if (!culprit.write) {
          return Doubt(Confidence::kUnsure, "The dump does not show how the value got there.");
        }
        return Doubt(Confidence::kLikely, "A dump does not record a variable until it is read.");
      case Cause::kConstant:
        if (!Evidence(flow_, culprit.link.value).HasUnseenInput() ||
            flow_.framework().records_outputs)
          return;
        return Doubt(Confidence::kLikely,
                     "The constant is an input of this op that is not on record.");
      case Cause::kComputed:
        return WeighComputed(culprit);
    }
  }

  // Gathering a result with others makes it no less bad.
  bool EndsWhollyBad(const Lineage& lineage) const {
    for (auto link = lineage.links.rbegin(); link != lineage.links.rend(); ++link) {
      if (IsWhollyBad(HealthOf(dump_, link->value))) return true;
      if (!PicksElements(flow_.FamilyOf(link->value))) break;
    }
    return false;
  }

  // A recorder has seen it go to Python, and no further harm.
  bool IsOnlyShown(const CandidateCause& candidate) const {
    const Value last = candidate.lineage.links.back().value;
    return flow_.framework().records_outputs && root_.first_written.empty() &&
           IsTakenBy(flow_, last, OpFamily::kOutput) && !IsTakenAsLoss(flow_, last) &&
           !IsTakenBy(flow_, last, OpFamily::kFailure);
  }

  void WeighRecord(const CandidateCause& candidate) {
    const Lineage& lineage = candidate.lineage;
    if (root_.coverage.lost_records && lineage.cause != Cause::kDropped &&
        !flow_.framework().records_outputs) {
      DoubtAndRerun(Confidence::kLikely,
                    std::string(kLostRecords) + " An earlier cause may be among them.");
    }
    if (root_.coverage.is_filtered && lineage.cause != Cause::kFiltered) {
      DoubtAndRerun(Confidence::kLikely,
                    std::string(kFiltered) + " An earlier cause may be among them.");
    }
    if (root_.is_cut_short) Doubt(Confidence::kLikely, kCutShort);
    if (lineage.origin().fault == kUnspecified) {
      DoubtAndRerun(Confidence::kLikely, "CURT_HEALTH mode does not tell NaN from Inf.");
    }
    if (std::any_of(lineage.links.begin(), lineage.links.end(),
                    [](const Link& link) { return link.route == Route::kInferred; })) {
      Doubt(Confidence::kLikely,
            "A dump records neither copies nor edges between graphs. Links marked as inferred were "
            "matched by order and health.");
    }
    if (root_.left_and_returned) {
      Doubt(Confidence::kLikely,
            "A bad value came in as data later on, and is taken to be this one.");
    } else if (IsOnlyShown(candidate)) {
      Doubt(Confidence::kLikely, "The record does not show what the script made of that result.");
    } else if (candidate.harm == Harm::kLooseEnd) {
      Doubt(Confidence::kLikely, "Nothing on record uses the bad value that it led to.");
    } else if (root_.may_be_skipped) {
      Doubt(Confidence::kLikely,
            "Training went on, so the program may have passed over this step on purpose.");
    } else if (candidate.is_left_over && lineage.cause != Cause::kVariable &&
               root_.first_written.empty() && !flow_.framework().records_outputs &&
               !EndsWhollyBad(lineage)) {
      Doubt(Confidence::kLikely,
            "Only a part of the result is bad, and the record does not show what the program did "
            "with it.");
    }
    if (lineage.cause == Cause::kComputed && IsInPipeline(flow_, lineage.origin().value)) {
      Doubt(Confidence::kCertain,
            "A pipeline works on several elements at once, so the inputs shown may be another's.");
    }
    if (!root_.others.empty()) {
      Doubt(Confidence::kLikely,
            "There is more than one cause. This is the one that did the most harm, and did it "
            "first.");
    }
  }

  std::string Headline(const Lineage& lineage, const Culprit& culprit) const {
    const Link& origin = culprit.link;
    const std::string first = NameOfFaults(origin.fault);
    const std::string at = AtLine(dump_, culprit.stack);
    if (lineage.cause == Cause::kUntraced && !culprit.forward) {
      const bool is_call = flow_.FamilyOf(origin.value) == OpFamily::kCall && !culprit.is_gradient;
      return "The " + first + " began inside " +
             (is_call               ? FunctionName(TypeOf(dump_, origin.value)) + "(), called"
              : culprit.is_gradient ? "the gradient of a function, taken"
              : culprit.write       ? "a function that is called"
                                    : "a function whose result is used") +
             at;
    }
    const OpContext& context = flow_.ContextOf(culprit.op());
    if (flow_.FamilyOf(origin.value) == OpFamily::kUnrecorded) {
      return "The " + first + " was already in " +
             (context.variable.empty() ? "a tensor" : VariableOf(lineage)) +
             " when it was first read" + at;
    }
    const std::string part = IsInPipeline(flow_, origin.value) && lineage.cause != Cause::kData
                                 ? "the input pipeline"
                                 : PartName(context);
    const std::string& type = culprit.forward || context.gradient_of.empty()
                                  ? TypeOf(dump_, culprit.op())
                                  : context.gradient_of;
    const bool has_forward = culprit.forward || !context.gradient_of.empty();
    const std::string op = (has_forward ? "the gradient of " : "") + type + at +
                           (culprit.is_gradient && !has_forward ? ", in a gradient"
                            : part.empty()                      ? ""
                                                                : ", in " + part);
    if (verdict_.outcome == Outcome::kUntraceable) {
      return "The " + first + " began before " + op + ", where the record first shows it";
    }
    if (culprit.is_masked_late)
      return "The " + first + " in " + DataName(flow_, lineage) + " was not masked before " + op;
    if (lineage.cause == Cause::kData) {
      const std::string data = "The " + first + " came in with " + DataName(flow_, lineage);
      return IsInPipeline(flow_, origin.value) ? data + at : data + ", and first shows in " + op;
    }
    if (lineage.cause == Cause::kVariable) {
      const bool is_loaded = !culprit.write ? flow_.FamilyOf(origin.value) != OpFamily::kRead
                                            : culprit.write->role == Role::kLoading;
      const std::string variable = VariableOf(lineage);
      if (!is_loaded && !culprit.write)
        return "The " + first + " was in " + variable + " when it was read" + at;
      return "The " + first + (is_loaded ? " was loaded into " : " was put in ") + variable + at;
    }
    const bool became_nan = origin.fault != kNaN && lineage.links.back().fault == kNaN;
    return (became_nan ? "The NaN began as " + first : "The " + first + " began") + " in " + op;
  }

  // The first variable that the lineage's value was in.
  std::string VariableOf(const Lineage& lineage) const {
    for (const Link& link : lineage.links) {
      if (flow_.FamilyOf(link.value) == OpFamily::kRead ||
          !flow_.ContextOf(link.value).variable.empty()) {
        return VariableName(flow_, VariableRead(flow_, link.value), flow_.ContextOf(link.value));
      }
    }
    const std::vector<Write> writes = WritesOf(flow_, lineage.links.back().value);
    return writes.empty() ? "a variable"
                          : VariableName(flow_, writes[0].variable, *writes[0].context);
  }

  // "variable w in training step 3". Of those that one call spoilt, it takes one with a name.
  std::string FirstSpoilt() const {
    constexpr size_t kMostTried = 16;
    const std::vector<Value>& written = root_.first_written;
    std::string name;
    bool is_named = false;
    for (size_t i = 0; i < std::min(written.size(), kMostTried); ++i) {
      for (const Write& write : WritesOf(flow_, written[i])) {
        if (is_named || write.context->role == Role::kMetric) continue;
        std::string other = VariableName(flow_, write.variable, *write.context);
        is_named = other.starts_with("variable ") || !write.context->variable.empty();
        if (is_named || other.size() > name.size()) name = std::move(other);
      }
    }
    const std::string step = StepName(StepInRecord(flow_, root_.coverage, written[0]));
    return name + (step.empty() ? "" : " in " + step);
  }

  std::string HarmOf(const CandidateCause& candidate) const {
    const std::vector<Link>& links = candidate.lineage.links;
    const Value last = links.back().value;
    if (IsTakenBy(flow_, last, OpFamily::kStall))
      return "The gradients were not finite in step after step, and the scaler skipped each "
             "update.";
    if (candidate.is_skipped)
      return "The gradients were not finite at any step, so every update was skipped.";
    if (candidate.harm == Harm::kLooseEnd) return "";
    const std::vector<Value>& written = root_.first_written;
    const std::string spoilt = written.empty() ? "" : FirstSpoilt();
    if (candidate.harm == Harm::kInfPersists || candidate.harm == Harm::kNaNPersists)
      return "It reached " + spoilt + ".";
    const auto passes = [&](Role role) {
      return std::any_of(links.begin(), links.end(), [&](const Link& link) {
        return flow_.ContextOf(link.value).role == role;
      });
    };
    const Coverage& coverage = root_.coverage;
    const bool are_weights_sound = written.empty() && !coverage.lost_records &&
                                   !coverage.is_filtered && coverage.untraced_call == kNone &&
                                   candidate.lineage.cause != Cause::kVariable;
    const std::string variables =
        flow_.framework().records_outputs ? "parameter or buffer" : "variable on record";
    const std::string weights = are_weights_sound ? " No " + variables + " was spoilt by it."
                                : written.empty() ? ""
                                                  : " A bad value was written to " + spoilt + ".";
    if (flow_.FamilyOf(last) == OpFamily::kRestore) return "";
    if (IsTakenAsLoss(flow_, last) || passes(Role::kLoss)) return "It reached the loss." + weights;
    if (IsTakenBy(flow_, last, OpFamily::kFailure)) return "The script stopped over it." + weights;
    if (passes(Role::kMetric) && flow_.ContextOf(last).phase != Phase::kUnknown &&
        are_weights_sound && root_.others.empty()) {
      return "It reached a metric only: the loss and the weights stayed finite.";
    }
    return "It reached a result." + weights;
  }

  void OnHarm(const CandidateCause& candidate) {
    const Lineage& lineage = candidate.lineage;
    const Culprit culprit = CulpritOf(flow_, lineage);
    const Reason reason = ReasonFor(flow_, lineage, culprit);
    const bool is_untraceable = lineage.cause == Cause::kDropped ||
                                lineage.cause == Cause::kReceived ||
                                (lineage.cause == Cause::kUntraced && !culprit.forward) ||
                                (lineage.cause == Cause::kFiltered &&
                                 !MayBeBlamedUnseen(flow_.FamilyOf(culprit.link.value)));
    verdict_.outcome = is_untraceable ? Outcome::kUntraceable : Outcome::kFound;
    verdict_.headline = Headline(lineage, culprit);
    if (const Phase phase = StepOfCulprit(flow_, root_.coverage, lineage, culprit).phase;
        phase > Phase::kTraining) {
      verdict_.headline += ", during " + StepName({phase});
    }
    verdict_.reason = reason.what;
    verdict_.harm = HarmOf(candidate);
    Advise(reason.remedy);
    if (root_.is_masked_forward && !culprit.is_masked_late) {
      verdict_.reason +=
          ". A selection drops it on the way forward, but the gradient passes through both "
          "branches";
      Advise(Remedy::kMaskedBranch);
    }
    WeighOrigin(lineage, culprit);
    if (reason.growth && reason.growth->onset != Onset::kAtOnce && reason.growth->largest.empty()) {
      SuggestValues("This mode records no magnitudes. FULL_TENSOR mode shows whether they grew.",
                    culprit.link.value);
    }
    WeighRecord(candidate);
  }

  bool SayWhatNeverRan() {
    if (root_.coverage.unrun_graph == kNone) return false;
    const std::string& name = dump_.graphs.graphs()[root_.coverage.unrun_graph].name;
    verdict_.outcome = Outcome::kNoHealth;
    verdict_.headline =
        (name.empty() ? "A graph" : name + "()") + " was made ready for recording, but never ran";
    verdict_.reason = "the program probably stopped with an error when it called it";
    Advise(Remedy::kNeverRan);
    DoubtAndRerun(Confidence::kUnsure, "The dump says nothing about the values in it.");
    return true;
  }

  void WithoutHealth() {
    verdict_.outcome = Outcome::kNoHealth;
    verdict_.headline = "This dump does not say whether values are finite";
    const bool is_empty = dump_.traces.size() + dump_.executions.size() == 0;
    const DebugMode mode =
        is_empty ? DebugMode::kFullHealth
                 : ModeOf(dump_, dump_.traces.size() > 0 ? TraceValue(0) : EagerValue(0, 0));
    if (mode == DebugMode::kNoTensor || mode == DebugMode::kShape) {
      return DoubtAndRerun(Confidence::kUnsure, NameOf(mode) + " mode records no health.");
    }
    if (SayWhatNeverRan()) return;
    if (flow_.framework().records_outputs)
      return DoubtAndRerun(Confidence::kUnsure, "No op ran while it was recorded.");
    if (!is_empty)
      return DoubtAndRerun(Confidence::kUnsure,
                           "No float tensor was recorded. " + std::string(kFiltered));
    verdict_.headline = "Nothing ran while this dump was recorded";
    DoubtAndRerun(Confidence::kUnsure,
                  "Turn dumping on before the model is built. Records are written when it is "
                  "turned off, or when the program ends.");
  }

  void WithoutHarm() {
    if (SayWhatNeverRan()) return;
    verdict_.headline = "This dump is healthy";
    verdict_.reason = "no recorded tensor holds a NaN or an infinity";
    if (const size_t alerts = flow_.bad_values().size(); alerts > 0) {
      verdict_.outcome = Outcome::kHarmless;
      verdict_.headline = "No NaN or infinity did any harm";
      verdict_.reason =
          "it has " + Counted(alerts, "alert") + ", and none reached a weight, a loss or a result";
    }
    if (const uint32_t call = root_.coverage.untraced_call; call != kNone) {
      Advise(Remedy::kUntracedCall);
      DoubtAndRerun(Confidence::kUnsure,
                    "The ops of " + FunctionName(dump_.executions.type(call)) +
                        "() are not on record, nor what it wrote to variables.");
    }
    if (root_.coverage.lost_records) DoubtAndRerun(Confidence::kLikely, kLostRecords);
    if (root_.coverage.is_filtered) DoubtAndRerun(Confidence::kLikely, kFiltered);
    if (root_.is_cut_short) Doubt(Confidence::kLikely, kCutShort);
  }

  const DataFlow& flow_;
  const Dump& dump_;
  const RootCause& root_;
  Verdict verdict_;
};

}  // namespace

Verdict VerdictOn(const DataFlow& flow, const RootCause& cause) {
  return VerdictWriter(flow, cause).Finish();
}

}  // namespace loupe
