// The queries of the views that several kinds of unit share.
#include "driver.h"

namespace loupe::fuzz {

bool Driver::ViewTensor(const std::string& address, const std::string& slice) {
  const std::string of = R"({"tensor":)" + address + R"(,"slice":)" + slice + "}";
  const std::string whole = Ask("tensor.layout", "{'tensor':$}", {address});
  if (!whole.starts_with(R"({"reply")")) return false;
  Ask("tensor.layout", "$", {of});
  Run("tensor.statistics", "$", {address});
  Run("tensor.figures", "$", {address});
  Ask("tensor.window", "{'of':$,'box':{'rows':6,'columns':5}}", {of});
  Ask("tensor.window", "{'of':$,'box':{'row':1,'column':2,'rows':3,'columns':3}}", {of});
  const auto extent = [&whole](Bytes key) { return std::stod(ValuesOf(whole, key).at(0)); };
  if (extent("rows") * extent("columns") > 5000) return false;
  Run("tensor.heat_map", "{'of':$,'rows':3,'columns':4}", {of});
  Ask("tensor.find", "{'of':$,'from':1,'nan':true}", {of});
  Ask("tensor.save", "{'of':$,'format':'npy'}", {of});
  Ask("tensor.save", "{'of':$,'format':'csv'}", {of});
  return true;
}

void Driver::ViewGraphs() {
  Ask("graph.entrance");
  for (const std::string& name : ValuesOf(Ask("graph.list"), "name", 2)) {
    const std::string first = Ask("graph.scene", "{'of':{'graph':$}}", {name});
    if (!first.starts_with(R"({"reply")")) continue;
    Ask("graph.search", "{'of':{'graph':$},'text':'a'}", {name});
    const std::vector<std::string> keys = ValuesOf(first, "key", 8);
    std::string toggled;
    for (const std::string& key : keys) toggled += (toggled.empty() ? "" : ",") + key;
    for (size_t i = 0; i < keys.size(); i += 3) {
      const std::string detail =
          Ask("graph.detail", "{'of':{'graph':$},'selected':$}", {name, keys[i]});
      if (detail.find(R"("is_tensor":true)") == std::string::npos) continue;
      Ask("tensor.layout", "{'tensor':{'constant':{'graph':$,'node':$,'attribute':'value'}}}",
          {name, keys[i]});
    }
    if (keys.empty()) continue;
    Ask("graph.scene",
        "{'of':{'graph':$,'simplifies':false},'toggled':[$],'selected':$,'reach':'both',"
        "'colouring':'memory'}",
        {name, toggled, keys.back()});
    for (const std::string& function : ValuesOf(first, "function", 1)) {
      Ask("graph.scene", "{'of':{'graph':$,'function':$}}", {name, function});
    }
  }
}

void Driver::ViewEmbedding(const std::string& source) {
  const std::string of =
      R"({"source":)" + source + (source.size() % 2 == 0 ? R"(,"normalises":true})" : "}");
  Run("embedding.prepare", "$", {of}, 20);
  Ask("embedding.places", "{'of':$,'components':[0,1,7]}", {of});
  Ask("embedding.nearest", "{'of':$,'point':0,'count':3}", {of});
  Ask("embedding.nearest", "{'of':$,'point':1,'count':3,'metric':'euclidean'}", {of});
  Run("embedding.lay_out", "{'of':$,'settings':{'method':'umap','neighbours':3}}", {of}, 2);
  Run("embedding.lay_out", "{'of':$,'settings':{'method':'tsne','is_flat':false}}", {of}, 2);
  Ask("embedding.release");
}

}  // namespace loupe::fuzz
