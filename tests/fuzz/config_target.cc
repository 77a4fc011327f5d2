#include "driver.h"
#include "rpc/json.h"
#include "targets.h"

namespace loupe::fuzz {

void FuzzConfig(const Fields& input) {
  const std::string events = TextEvent("args/text_summary", PartOf(input, 3)) +
                             TextEvent("hyperparameters/text_summary", PartOf(input, 4));
  Driver run("training",
             {{"params.json", PartOf(input, 2)},
              {"hparams.yaml", PartOf(input, 1)},
              {"events.out.tfevents.1.host", events}},
             "{'name':'.'}", "'params.json','hparams.yaml'");
  run.Discover();
  // A value's JSON is handed on as it is, so it must be valid.
  for (const std::string& quoted : ValuesOf(run.Ask("training.config"), "json", 8)) {
    JsonIn::Document(quoted, [](JsonIn json) {
      if (!JsonIn::Parse(json.Text(), [](JsonIn) {})) Fail("this is not JSON: " + json.Text());
    });
  }
  run.Ask("training.secrets");
  for (const char* series : {"0", "1"}) run.Ask("summary.text", "{'of':{'series':$}}", {series});
}

}  // namespace loupe::fuzz
