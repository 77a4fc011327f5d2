#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "api/codec.h"
#include "api/scope.h"
#include "base/result.h"

namespace loupe {

struct Nothing {
  static constexpr std::string_view kTypeName = "Nothing";
  static constexpr std::string_view kFieldNames{};
  static std::tuple<> Fields() { return {}; }
};

struct Query {
  using AnyFunction = void (*)();

  std::optional<Problem> Answer(const Scope& scope, JsonIn in, JsonOut out) const {
    return call(function, scope, in, out);
  }

  const TypeLayout* arguments;
  const TypeLayout* reply;
  AnyFunction function;
  std::optional<Problem> (*call)(AnyFunction, const Scope&, JsonIn, JsonOut);
};

class QueryTable {
 public:
  template <typename Arguments, typename Reply>
  void Add(const char* name, Result<Reply> (*function)(const Scope&, const Arguments&)) {
    const auto call = [](Query::AnyFunction any, const Scope& scope, JsonIn in,
                         JsonOut out) -> std::optional<Problem> {
      Arguments arguments{};
      Decode(in, arguments);
      const Result<Reply> reply = reinterpret_cast<decltype(function)>(any)(scope, arguments);
      if (!reply) return reply.problem();
      Encode(*reply, out);
      return std::nullopt;
    };
    Insert(name, {&kLayout<Arguments, Use::kDecoded>, &kLayout<Reply>,
                  reinterpret_cast<Query::AnyFunction>(function), call});
  }

  const std::map<std::string, Query>& queries() const { return queries_; }

 private:
  void Insert(const char* name, const Query& query);

  std::map<std::string, Query> queries_;
};

QueryTable& AllQueries();

// Each *_queries.cc makes its queries known by defining one of these.
struct QueryGroup {
  explicit QueryGroup(void (*add)(QueryTable&)) { add(AllQueries()); }
};

}  // namespace loupe
