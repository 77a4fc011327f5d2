#include "model/trace/trace.h"

namespace loupe {

void Trace::Add(const TraceSpan& span) {
  starts.Append(span.start);
  lengths.Append(span.length);
  name_ids.Append(span.name);
  track_ids.Append(span.track);
  detail_ids.Append(span.details);
  links.Append(span.link);
  kinds.Append(span.kind);
}

bool IsProfilerStep(Bytes name) {
  constexpr Bytes kPrefix = "ProfilerStep#";
  return name.size() > kPrefix.size() && name[kPrefix.size() - 1] == '#' &&
         name.starts_with(kPrefix) &&
         name.find_first_not_of("0123456789", kPrefix.size()) == Bytes::npos;
}

}  // namespace loupe
