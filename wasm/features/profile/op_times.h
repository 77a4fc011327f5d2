// One pass over a trace's ops, which gives the time of each name and what goes on at each moment.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "features/profile/launches.h"
#include "features/profile/time_set.h"
#include "model/trace/trace_layout.h"

namespace loupe {

// An op of the host counts as computation while it runs this long without calling another. Below
// it, the framework's own cost is about as large as the work.
constexpr double kLongOpUs = 100;

// Of the ops of one name. Times are in the trace's ticks.
struct OpTimes {
  uint32_t count = 0;
  uint32_t longest = kNone;  // A span.
  double total = 0;
  // Each moment of a track belongs to the op that started last, then the shortest, then the last in
  // the file.
  double self = 0;
  double computing = 0;  // The part of `self` that is a kernel's, or is long work on the host.
  double launched = 0;   // Of the kernels and copies that they, or the ops inside them, launched.
};

// What goes on when.
struct Activities {
  TimeSet kernels;
  TimeSet device_collectives;
  TimeSet copies;
  TimeSet queued;  // Work was launched, and has yet to start.
  TimeSet input;
  TimeSet background_input;  // A thread other than that of the steps waits for a batch.
  TimeSet long_ops;
  TimeSet collectives;
  TimeSet enqueued_collectives;  // Calls that only start one, if a device runs it.
  TimeSet waits;
  TimeSet host;                         // Any op of the host.
  std::map<uint32_t, TimeSet> devices;  // Any kernel or copy, by process.
  bool has_launches = false;
};

// Adds up the parts of ops that lie in `window`, by Trace::names. Fills `activities` unless it is
// null.
std::vector<OpTimes> TimeOps(const TraceLayout& layout, const TraceRoles& roles,
                             const Launches& launches, TimeRange window, Activities* activities);

}  // namespace loupe
