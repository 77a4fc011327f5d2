#include "driver.h"
#include "targets.h"

namespace loupe::fuzz {

void FuzzProjector(const Fields& input) {
  Driver projector("tf_projector", {{"projector_config.pbtxt", PartOf(input, 1)},
                                    {"metadata.tsv", PartOf(input, 3)},
                                    {"sprite.png", "PNG"},
                                    {"tensors.tsv", PartOf(input, 2)}});
  projector.Discover();
  const std::string summary = projector.Ask("projector.summary");
  if (!summary.starts_with(R"({"reply")")) return;
  const Bytes mark = R"("shape":)";
  const size_t at = summary.find(mark);
  const std::string shape =
      at == Bytes::npos ? "[]"
                        : summary.substr(0, summary.find(']', at) + 1).substr(at + mark.size());
  projector.ViewEmbedding(R"({"name":"tensors.tsv","shape":)" + shape + "}");

  const std::string source = R"({"path":"metadata.tsv","points":6})";
  projector.Ask("projector.labels", "$", {source});
  projector.Ask("projector.rows", "{'source':$,'points':[0,5]}", {source});
  for (const std::string column : {"0", "1"}) {
    projector.Ask("projector.colours", "{'source':$,'column':$}", {source, column});
    projector.Ask("projector.search", "{'source':$,'column':$,'text':'a'}", {source, column});
  }
}

}  // namespace loupe::fuzz
