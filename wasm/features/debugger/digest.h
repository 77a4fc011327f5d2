// The structs by which replies about a dump describe a value, a place in the source or a call. They
// are made from what is in memory, without reading a file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/reflect.h"
#include "features/data_flow/data_flow.h"
#include "model/dump/value.h"

namespace loupe {

// The worst that a tensor holds. "bad" is a NaN or an infinity, in a mode that does not say which.
enum class Condition { kUnknown, kHealthy, kInf, kNan, kBad };
LOUPE_ENUM(Condition, "unknown, healthy, inf, nan, bad")

Condition ConditionOf(Faults faults);

// A Health for the page. Whatever the dump's mode does not record is absent.
struct HealthReport {
  Condition condition = Condition::kUnknown;
  std::string faults;  // "NaN and -Inf"
  std::optional<std::string> dtype;
  std::optional<uint64_t> size;
  std::optional<uint64_t> nan;
  std::optional<uint64_t> pos_inf;
  std::optional<uint64_t> neg_inf;
  std::optional<uint64_t> negative;
  std::optional<uint64_t> zero;
  std::optional<uint64_t> positive;
  std::optional<double> min;
  std::optional<double> max;
  LOUPE_FIELDS(HealthReport, condition, faults, dtype, size, nan, pos_inf, neg_inf, negative, zero,
               positive, min, max)
};

HealthReport ReportOf(const Health& health);

struct Place {
  uint32_t file = 0;
  std::string file_path;
  int32_t line = 0;
  std::string function;
  LOUPE_FIELDS(Place, file, file_path, line, function)
};

// Nullopt if `frame` is null, or if the dump lacks its source file.
std::optional<Place> PlaceOf(const Code& code, const Frame* frame);

// A short description of a value: enough for one row of a list.
struct Digest {
  Value value;
  std::string op_type;
  std::string op_name;  // With its slot, unless that is 0. For an eager op, its RecordedName().
  std::optional<Place> place;  // The innermost frame of the user's own code.
  HealthReport health;
  LOUPE_FIELDS(Digest, value, op_type, op_name, place, health)
};

Digest DigestOf(const Dump& dump, Value value);

struct CallReport {
  uint32_t number = 0;  // Among all calls on record, from 1.
  std::string name;
  std::optional<uint32_t> execution;
  std::optional<uint32_t> first_trace;
  uint32_t traces = 0;
  LOUPE_FIELDS(CallReport, number, name, execution, first_trace, traces)
};

// The call that a trace is part of, or that an execution is. Nullopt for a plain eager op.
std::optional<CallReport> CallReportOf(const DataFlow& flow, Value value);

}  // namespace loupe
