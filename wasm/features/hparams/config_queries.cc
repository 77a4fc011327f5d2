// The config of a training, and the secrets that its files hold.
#include "model/training/config.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

Result<Config> ConfigOf(const Scope& scope, const Nothing& /*arguments*/) {
  return scope.configs().Of(scope.training());
}

Result<std::vector<SecretPlace>> SecretsOf(const Scope& scope, const Nothing& /*arguments*/) {
  return scope.configs().Secrets();
}

const QueryGroup kConfigQueries([](QueryTable& table) {
  table.Add("training.config", ConfigOf, kForPages);
  table.Add("training.secrets", SecretsOf, kForPages);
});

}  // namespace
}  // namespace loupe
