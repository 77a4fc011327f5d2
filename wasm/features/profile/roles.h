// What the spans of a trace stand for, as far as their names and the names of their tracks tell.
#pragma once

#include <cstdint>
#include <vector>

#include "base/reflect.h"
#include "model/trace/trace.h"

namespace loupe {

// The parts into which a step is split. Each moment belongs to one.
enum class StepPart : uint8_t { kInput, kCompute, kCommunication, kTransfer, kHost, kIdle };
LOUPE_ENUM(StepPart, "input, compute, communication, transfer, host, idle")
constexpr size_t kStepParts = 6;

enum class NameRole : uint8_t {
  kPlain,
  kInput,       // The program waits for a batch.
  kCollective,  // An exchange between ranks, or the call that starts one.
  kCopy,
  kLaunch,    // Puts a kernel on a stream.
  kWait,      // The host waits for a device.
  kWork,      // It computes, whether or not the file marks it as an operator.
  kOverhead,  // It does not, even if it is long.
};

enum class TrackRole : uint8_t {
  kHost,
  kDevice,    // A stream, whose ops are kernels and copies.
  kSummary,   // Of a device too, but it shows the time of a stream again, at another level.
  kPipeline,  // Prepares batches in the background, which costs nothing until someone waits.
};

struct TraceRoles {
  explicit TraceRoles(const Trace& trace);

  // Whether an op keeps a device busy.
  bool IsOnDevice(uint32_t span) const {
    const SpanKind kind = trace.kinds[span];
    return kind == SpanKind::kKernel || kind == SpanKind::kCopy ||
           (IsOp(kind) && tracks[trace.track_ids[span]] == TrackRole::kDevice);
  }

  // Whether the time that a host's op spends by itself, if that is long, is computation.
  bool MayCompute(uint32_t span) const {
    const NameRole role = names[trace.name_ids[span]];
    const SpanKind kind = trace.kinds[span];
    if (role != NameRole::kPlain) return role == NameRole::kWork;
    return kind == SpanKind::kOperator || (kind == SpanKind::kUnmarked && !marks_operators);
  }

  // The part that a span would count towards. That of a step or a frame is kIdle.
  StepPart PartOf(uint32_t span) const;

  const Trace& trace;
  std::vector<NameRole> names;    // By Trace::names.
  std::vector<TrackRole> tracks;  // By Trace::tracks.
  TracedFramework framework;
  bool marks_operators = false;
};

// Whether a Python frame is of the program itself, rather than of Python or a library.
bool IsUsersFrame(Bytes frame);

}  // namespace loupe
