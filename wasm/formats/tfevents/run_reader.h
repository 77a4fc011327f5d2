#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "base/diagnostics.h"
#include "formats/tfevents/scalar_template.h"
#include "formats/tfevents/summary_value.h"
#include "io/record.h"
#include "model/series/run.h"

namespace loupe {

namespace pb {
class Event;
}

// Adds events to `run` by the rules of TensorBoard's Python loader, but with nothing sampled.
// `run.files` must already list the events' files. A record that cannot be decoded is reported to
// `diagnostics` and skipped. Borrows both arguments.
class RunReader final : public RecordSink {
 public:
  RunReader(Run& run, Diagnostics& diagnostics) : run_(run), diagnostics_(diagnostics) {}

  void OnRecord(Bytes payload, const RecordPlace& place) override;
  size_t TakeExpected(Bytes data, uint64_t offset, uint32_t file) override;

  // The general path, through protobuf-lite. OnRecord() takes it for everything but scalars of tags
  // that it has seen. It is public so that tests can check that every path gives the same run.
  void Decode(Bytes payload, const RecordPlace& place);

 private:
  // What the fast path knows about a tag, by the id of its series.
  struct TagState {
    Series* series = nullptr;
    uint32_t plain_in_session = kNone;  // Its latest, if more numbers can simply be appended.
    uint32_t usual_successor = 0;       // Writers log the same tags in the same order every step.
    ScalarTemplate scalar_template;
  };

  // A round is one record of each tag, from the successor of last_tag_ to that tag itself. Given
  // that one of `round_bytes` has just been taken, this takes more from the start of `data`, tag by
  // tag, and returns how many.
  uint32_t TakeRounds(Bytes data, uint32_t round_bytes);

  uint32_t SessionIn(uint32_t file);
  bool AddFamiliarScalars(uint32_t session);
  uint32_t FindTag(Bytes tag);
  uint32_t InternTag(Bytes tag);
  void AddValue(const pb::Event& event, int position, const RecordPlace& place);

  // Notes the step of a summary, and says whether the summary purges its own tags.
  bool GoesBack(int64_t step);
  void PurgeTag(Bytes tag, int64_t step);
  void OnStart(const pb::Event& event, uint32_t file);

  Run& run_;
  Diagnostics& diagnostics_;
  bool purges_on_start_ = false;  // As file versions from 2 on do.
  bool has_started_ = false;
  int64_t last_summary_step_ = -1;
  std::map<std::pair<uint32_t, uint32_t>, FixUp> fix_ups_;  // By file and tag.

  std::map<uint32_t, uint32_t> sessions_;                     // The latest of each file.
  std::pair<uint32_t, uint32_t> last_session_{kNone, kNone};  // One entry of those.

  std::vector<TagState> tags_;
  uint32_t last_tag_ = 0;
  ScalarEvent scanned_;
  std::vector<Series*> scanned_series_;
};

}  // namespace loupe
