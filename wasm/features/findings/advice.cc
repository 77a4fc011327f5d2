#include "features/findings/advice.h"

namespace loupe {
namespace {

const char* ForNonFinite(const Symptoms& symptoms) {
  if (!symptoms.has_loss && !symptoms.has_gradient) {
    return "No training loss shows it. Look for an empty or bad batch in the evaluation data, and "
           "for what differs in evaluation mode.";
  }
  if (symptoms.is_passing) {
    return symptoms.has_loss
               ? "Look at the batch of that step, for bad values or for no label that counts."
               : "With mixed precision, a loss scaler skips such steps, and a few do no harm. "
                 "Without one, look at the batch of that step.";
  }
  if (symptoms.is_from_start) {
    return "Check the inputs, the labels and the initial weights, and run one batch in float32.";
  }
  if (symptoms.rate_moved || symptoms.grew_first) {
    return "Resume from before it began, with a lower learning rate or with gradients clipped.";
  }
  return "The logged curves give no warning of it. Look at the batches since the last sound step, "
         "and for a log, a root or a division that can meet 0. If the run uses float16, try "
         "bfloat16.";
}

const char* ForCollapse(const Symptoms& symptoms) {
  if (symptoms.is_zero) {
    return "Check that the batches still have labels that count, and that the trainer does not log "
           "0 in place of NaN, as Hugging Face's does.";
  }
  if (symptoms.is_of_score && !symptoms.rate_moved) {
    return "Resume from before the fall with smaller updates, and check what changed there in the "
           "data or the evaluation.";
  }
  return "Resume from before it began with a lower learning rate, and check whether the model now "
         "gives the same output for every input.";
}

}  // namespace

std::string AdviceFor(FindingKind kind, const Symptoms& symptoms) {
  switch (kind) {
    case FindingKind::kNonFinite:
      return ForNonFinite(symptoms);
    case FindingKind::kDiverged:
      return symptoms.rate_moved
                 ? "Check the schedule, and resume from before the rise with a lower peak rate."
                 : "Resume from before the rise with a lower learning rate or with gradients "
                   "clipped, and check whether the data changes there.";
    case FindingKind::kCollapsed:
      return ForCollapse(symptoms);
    case FindingKind::kSpike:
      return symptoms.rate_moved ? "Check the schedule at that step."
                                 : "Look at the batches of that step. If spikes recur, clip "
                                   "gradients or lower the learning rate.";
    case FindingKind::kOverfitting:
      return "Keep the checkpoint nearest that step, unless your score goes on improving. Stop "
             "early, regularise more, or add data.";
    case FindingKind::kStall:
      return symptoms.is_slowdown
                 ? "Look for what changed then: the data loader, memory that grows, or a shared "
                   "machine. A profile from before and after would tell."
                 : "See the job's own output at that time, for a wait on storage, on another rank "
                   "or on the scheduler.";
    case FindingKind::kRestart:
      break;
  }
  return "";
}

}  // namespace loupe
