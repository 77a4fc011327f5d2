// A made-up event file. Browsers optimise code only once it has run for a while, so the page reads
// this while it waits for the user's own.
#include "io/framed.h"
#include "proto/event.pb.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

// Scalars alone at first, and then with images between, since those take other paths.
Result<Uint8Array> WarmUpLog(const Scope& /*scope*/, const Nothing& /*arguments*/) {
  constexpr int kSteps = 1000;
  constexpr int kTags = 4;
  std::string file;
  pb::Event event;
  event.set_file_version("brain.Event:2");
  file += Framed(event.SerializeAsString());
  pb::SummaryValue& value = *event.mutable_summary()->add_value();
  for (int i = 0; i < kSteps * kTags; ++i) {
    event.set_wall_time(1e9 + i / 999.0);
    event.set_step(i / kTags);
    value.set_tag("tag " + std::to_string(i % kTags));
    value.set_simple_value(static_cast<float>(i % 7) / 7);
    file += Framed(event.SerializeAsString());
    if (i < kSteps * kTags * 3 / 4 || i % 100 != 0) continue;
    value.set_tag("image");
    value.mutable_image()->mutable_encoded_image_string()->resize(10'000);
    file += Framed(event.SerializeAsString());
  }
  return Uint8Array{std::move(file)};
}

const QueryGroup kWarmUpQueries([](QueryTable& table) { table.Add("warm_up_log", WarmUpLog); });

}  // namespace
}  // namespace loupe
