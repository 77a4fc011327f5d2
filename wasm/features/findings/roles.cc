#include "features/findings/roles.h"

#include <algorithm>
#include <string>

#include "model/series/tag_meaning.h"

namespace loupe {
namespace {

// "best_loss" is a loss by which to rank runs, but its course says nothing of the training.
bool IsSideline(const Words& name) {
  return IsSetting(name) || name.Has({" lambda ", " count ", " num ", " std ", " var ", " best ",
                                      " sec ", " second", " tokens "});
}

MetricRole RoleOf(const Words& name, const TagMeaning& meaning) {
  if (name.Has({" lr ", " learning rate ", " learningrate "})) return MetricRole::kLearningRate;
  if (meaning.is_loss) return IsSideline(name) ? MetricRole::kOther : MetricRole::kLoss;
  if (name.Has({" grad", "gnorm"})) {
    const bool is_size =
        name.Has({"norm"}) || name.HasOnly({"grad", "grads", "gradient", "gradients"});
    return is_size && !name.Has({" scale", " time ", " accum"}) ? MetricRole::kGradient
                                                                : MetricRole::kOther;
  }
  // These swing, or fall, in a run that does well.
  const bool is_unsteady =
      name.Has({" explained ", " min ", " max ", " rejected ", " chosen ", " precision ",
                " recall ", " fps ", " per sec", " throughput ", " d ", " disc ", " discriminator ",
                " domain ", " real ", " fake "});
  return meaning.goal == Goal::kMax && !is_unsteady && !IsSideline(name) ? MetricRole::kScore
                                                                         : MetricRole::kOther;
}

}  // namespace

std::vector<CastMetric> CastOf(const Training& training) {
  std::vector<CastMetric> cast;
  std::vector<Words> names;
  bool has_rewards = false;
  bool has_preferences = false;
  bool has_discriminator = false;
  bool has_generator = false;
  bool has_named_loss = false;
  for (const Metric& metric : MetricsOf(training)) {
    if (metric.part.holds_results) continue;
    const Words& name = names.emplace_back(metric.name);
    const TagMeaning meaning = MeaningOf(metric.name);
    const MetricRole role = RoleOf(name, meaning);
    cast.push_back({metric, role, meaning.is_validation});
    has_preferences |= name.Has({" chosen ", " rejected "});
    has_rewards |=
        role == MetricRole::kLoss
            ? name.Has({" policy ", " actor ", " critic ", " td ", " qf"})
            : name.Has({" rew ", " reward", " return ", " returns ", " epsilon "}) &&
                  !name.Has({" acc", " mae ", "mse ", " error ", " margin", " model ", " adam "});
    has_discriminator |=
        role == MetricRole::kLoss && name.Has({" d ", " disc ", " discriminator ", " dis ",
                                               " lossd ", " dloss ", " adversarial ", " gan "});
    has_generator |=
        role == MetricRole::kLoss &&
        name.Has({" g ", " gen ", " generator ", " lossg ", " gloss ", " adversarial ", " gan "});
    has_named_loss |= role == MetricRole::kLoss && !name.Has({"cost "});
  }

  // Where nothing is called a loss, the error that was logged stands for one.
  if (std::ranges::count(cast, MetricRole::kLoss, &CastMetric::role) == 0) {
    for (size_t i = 0; i < cast.size(); ++i) {
      const bool is_error =
          names[i].Has({"mse ", " mae ", "perplexity", " ppl ", " bce ", " ce ", " objective "});
      if (is_error && !IsSideline(names[i])) cast[i].role = MetricRole::kLoss;
    }
  }
  for (size_t i = 0; i < cast.size(); ++i) {
    CastMetric& member = cast[i];
    member.wanders = (has_rewards && !has_preferences) || (has_discriminator && has_generator);
    // Beside a loss, a cost is money or time.
    if (has_named_loss && member.role == MetricRole::kLoss && names[i].Has({"cost "}))
      member.role = MetricRole::kOther;
    member.is_side_term = names[i].Has({" kl ", " kld ", " aux", " reg ", " regulari", " z ",
                                        " commit", " penalty ", " balanc", " router ", " decay "});
    member.is_bounded_score = names[i].Has(
        {" acc ", "accuracy ", " f1 ", " auc ", "auroc ", " map ", "iou ", " dice ", "bleu"});
    if (member.role != MetricRole::kLoss && member.role != MetricRole::kGradient) continue;
    member.is_whole = names[i].HasOnly({"loss", "cost", "grad", "grads", "gradient", "gnorm",
                                        "norm", "gradnorm"}) &&
                      member.metric.name.find_first_of("0123456789") == std::string::npos;
  }
  return cast;
}

}  // namespace loupe
