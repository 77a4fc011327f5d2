#include "rpc/query.h"

#include <cstdlib>

namespace loupe {

Query& QueryTable::Insert(const char* name, const TypeLayout& arguments, const TypeLayout& reply,
                          QueryFlags flags) {
  const auto [entry, is_new] = queries_.try_emplace(name, Query{&arguments, &reply, flags});
  if (!is_new) std::abort();  // Two queries have this name.
  return entry->second;
}

std::string QueryTable::AsTypeScript(TypeDefinitions types) const {
  std::string queries;
  std::string jobs;
  std::string for_pages;
  for (const auto& [name, query] : queries_) {
    (query.begin != nullptr ? jobs : queries)
        .append("  \"" + name + "\": { args: ")
        .append(Describe(*query.arguments, types))
        .append(query.begin != nullptr ? "; value: " : "; reply: ")
        .append(Describe(*query.reply, types)) += " };\n";
    if (!query.flags.is_for_pages) continue;
    for_pages.append("  [\"" + name + "\", {");
    if (query.flags.handed_on != nullptr) {
      for_pages.append(" handedOn: \"").append(query.flags.handed_on) += "\" ";
    }
    for_pages += "}],\n";
  }
  std::string text = "// Written by the build from the C++ structs.\n";
  text += "export type Queries = {\n" + queries + "};\n";
  text += "export type Jobs = {\n" + jobs + "};\n";
  text += "export const FOR_PAGES = new Map<string, { handedOn?: string }>([\n";
  text += for_pages + "]);\n";
  for (const auto& [name, definition] : types) {
    text.append("export type ").append(name).append(" = ").append(definition) += ";\n";
  }
  return text;
}

QueryTable& AllQueries() {
  static QueryTable table;
  return table;
}

}  // namespace loupe
