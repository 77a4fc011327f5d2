#include "formats/tfevents/run_reader.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <string>

#include "base/text.h"
#include "proto/event.pb.h"

namespace loupe {
namespace {

constexpr int32_t kSessionStart = 1;
constexpr size_t kLongestWriterName = 128;

// Far above real use, where a tag is a layer or a metric.
constexpr uint32_t kMaxTags = 250'000;

bool HasRoom(const SeriesTable& table, Bytes tag) {
  return table.size() < kMaxTags || table.Find(tag) != kNone;
}

Problem TooManyTags(const Run& run, const RecordPlace& place) {
  return run.files.At(place, "too_large",
                      "has a tag beyond the " + WithCommas(kMaxTags) +
                          " that a run may have. Values of further tags are left out.");
}

bool IsVersionTwoOrLater(Bytes file_version) {
  constexpr Bytes kPrefix = "brain.Event:";
  const size_t at = file_version.rfind(kPrefix);
  if (at == Bytes::npos) return false;
  const std::string number(file_version.substr(at + kPrefix.size()));
  char* end = nullptr;
  const double version = std::strtod(number.c_str(), &end);
  return end == number.c_str() + number.size() && version >= 2;
}

bool DoubleHoldsExactly(const Tensor& scalar) {
  return scalar.info().kind == DTypeKind::kFloat || std::abs(scalar.Number(0)) < 0x1p53;
}

// A tag may get values of another plugin, and each attempt may have its own hyperparameters.
// Numbers that follow numbers stay one curve, whatever they are called.
void NoteKind(Series& series, const TagMetadata& kind, bool is_number) {
  const std::optional<TagMetadata>& latest = series.latest_metadata();
  if (!latest || series.size() == 0) return;
  if (latest->plugin != kind.plugin) {
    if (!is_number || !series.IsNumber(series.size() - 1)) series.SetKind(kind);
  } else if (kind.plugin == "hparams" && latest->plugin_content != kind.plugin_content) {
    series.SetKind(kind, /*is_new=*/true);
  }
}

}  // namespace

void RunReader::OnRecord(Bytes payload, const RecordPlace& place) {
  if (!ScanScalarEvent(payload, scanned_) || !AddFamiliarScalars(SessionIn(place.file))) {
    return Decode(payload, place);
  }
  tags_[last_tag_].scalar_template.Learn(payload, scanned_);
}

size_t RunReader::TakeExpected(Bytes data, uint64_t /*offset*/, uint32_t file) {
  if (tags_.empty()) return 0;
  const uint32_t session = SessionIn(file);
  const uint32_t last_of_round = last_tag_;
  Bytes rest = data;
  size_t bytes_left_before_round = rest.size();
  for (;;) {
    const uint32_t id = tags_[last_tag_].usual_successor;
    const auto& [series, plain_in_session, successor, scalar_template] = tags_[id];
    if (plain_in_session != session || !scalar_template.record_template().MatchesStartOf(rest))
      return data.size() - rest.size();
    const char* payload = rest.data() + kHeaderBytes;
    rest.remove_prefix(scalar_template.record_bytes());
    last_tag_ = id;
    const int64_t step = scalar_template.StepIn(payload);
    if (GoesBack(step)) PurgeTag(series->tag(), step);
    series->AppendScalar(step, ScalarTemplate::WallTimeIn(payload), scalar_template.dtype(),
                         scalar_template.NumberIn(payload));
    // Where a step back purges, the order of the tags' records matters.
    if (id != last_of_round || !purges_on_start_) continue;
    const size_t round_bytes = bytes_left_before_round - rest.size();
    while (const uint32_t rounds = TakeRounds(rest, round_bytes)) {
      rest.remove_prefix(rounds * round_bytes);
    }
    bytes_left_before_round = rest.size();
  }
}

uint32_t RunReader::TakeRounds(Bytes data, uint32_t round_bytes) {
  constexpr uint32_t kMost = RecordTemplate::kMostAtOnce;
  constexpr uint32_t kFewest = 12;  // Fewer are quicker to take one record at a time.
  uint32_t rounds = std::min<size_t>(kMost, data.size() / round_bytes);
  const ScalarTemplate& first = tags_[tags_[last_tag_].usual_successor].scalar_template;
  if (rounds < kFewest ||
      !first.record_template().MatchesStartOf(data.substr((kFewest - 1) * round_bytes))) {
    return 0;
  }
  for (uint32_t at = 0, id = last_tag_; at < round_bytes && rounds > 0;) {
    id = tags_[id].usual_successor;
    const ScalarTemplate& expected = tags_[id].scalar_template;
    rounds = expected.record_template().CountMatches(data.substr(at), round_bytes, rounds);
    at += expected.record_bytes();
  }
  if (rounds == 0) return 0;

  std::array<int64_t, kMost> steps;
  std::array<double, kMost> wall_times;
  std::array<double, kMost> numbers;
  for (uint32_t at = 0, id = last_tag_; at < round_bytes;) {
    id = tags_[id].usual_successor;
    const ScalarTemplate& expected = tags_[id].scalar_template;
    for (uint32_t round = 0; round < rounds; ++round) {
      const char* payload = &data[round * round_bytes + at + kHeaderBytes];
      steps[round] = expected.StepIn(payload);
      wall_times[round] = ScalarTemplate::WallTimeIn(payload);
      numbers[round] = expected.NumberIn(payload);
    }
    tags_[id].series->AppendScalars({steps.data(), rounds}, {wall_times.data(), rounds},
                                    expected.dtype(), {numbers.data(), rounds});
    last_summary_step_ = steps[rounds - 1];
    at += expected.record_bytes();
  }
  return rounds;
}

uint32_t RunReader::SessionIn(uint32_t file) {
  if (last_session_.first != file) {
    const auto [entry, is_new] = sessions_.try_emplace(file);
    if (is_new) entry->second = run_.AddSession({file});
    last_session_ = *entry;
  }
  return last_session_.second;
}

bool RunReader::AddFamiliarScalars(uint32_t session) {
  scanned_series_.clear();
  for (const ScannedScalar& scalar : scanned_.scalars) {
    const uint32_t id = FindTag(scalar.tag);
    if (id == kNone || tags_[id].plain_in_session != session) return false;
    Series* series = tags_[id].series;
    if (scalar.brings_metadata && !series->metadata) return false;
    scanned_series_.push_back(series);
  }
  if (GoesBack(scanned_.step)) {
    for (const ScannedScalar& scalar : scanned_.scalars) PurgeTag(scalar.tag, scanned_.step);
  }
  for (size_t i = 0; i < scanned_series_.size(); ++i) {
    const ScannedScalar& scalar = scanned_.scalars[i];
    scanned_series_[i]->AppendScalar(scanned_.step, scanned_.wall_time, scalar.dtype,
                                     scalar.number);
  }
  return true;
}

uint32_t RunReader::FindTag(Bytes tag) {
  if (tags_.empty()) return kNone;
  uint32_t& successor = tags_[last_tag_].usual_successor;
  if (!AreEqual(tags_[successor].series->tag(), tag)) {
    const uint32_t id = run_.series.Find(tag);
    if (id == kNone) return kNone;
    successor = id;
  }
  last_tag_ = successor;
  return last_tag_;
}

uint32_t RunReader::InternTag(Bytes tag) {
  const uint32_t id = run_.series.Intern(tag);
  if (id == tags_.size()) tags_.push_back({&run_.series[id]});
  return id;
}

void RunReader::Decode(Bytes payload, const RecordPlace& place) {
  pb::Event event;
  if (!Parse(payload, event)) return diagnostics_.Report(run_.files.Undecodable(place));
  if (!run_.start_time) run_.start_time = event.wall_time();
  if (event.has_source_metadata()) {
    const std::string& writer = event.source_metadata().writer();
    const bool is_usable = !writer.empty() && CountCodePoints(writer) <= kLongestWriterName;
    run_.source_writer = is_usable ? std::optional(writer) : std::nullopt;
  }

  switch (event.what_case()) {
    case pb::Event::kFileVersion:
      purges_on_start_ = IsVersionTwoOrLater(event.file_version());
      break;
    case pb::Event::kSessionLog:
      if (event.session_log().status() == kSessionStart) OnStart(event, place.file);
      break;
    case pb::Event::kGraphDef:
      GoesBack(event.step());  // It counts as a summary, but a graph is never purged.
      run_.graph = place;
      break;
    case pb::Event::kMetaGraphDef:
      run_.meta_graph = place;
      break;
    case pb::Event::kTaggedRunMetadata: {
      const std::string& tag = event.tagged_run_metadata().tag();
      if (!HasRoom(run_.run_metadata, tag)) return diagnostics_.Report(TooManyTags(run_, place));
      if (GoesBack(event.step())) PurgeTag(tag, event.step());
      Series& steps = run_.run_metadata[run_.run_metadata.Intern(tag)];
      steps.AppendStored(event.step(), event.wall_time(), {.place = place}, 0);
      break;
    }
    case pb::Event::kSummary:
      if (GoesBack(event.step())) {
        for (const auto& value : event.summary().value()) PurgeTag(value.tag(), event.step());
      }
      for (int i = 0; i < event.summary().value_size(); ++i) {
        EmptyStrings(*event.mutable_summary()->mutable_value(i));
        AddValue(event, i, place);
      }
      break;
    default:
      break;
  }
}

void RunReader::AddValue(const pb::Event& event, int position, const RecordPlace& place) {
  const pb::SummaryValue& value = event.summary().value(position);
  if (!HasRoom(run_.series, value.tag().empty() ? value.node_name() : value.tag())) {
    return diagnostics_.Report(TooManyTags(run_, place));
  }
  const uint32_t id = InternTag(value.tag());
  std::optional<TagMetadata> metadata = MetadataOf(value);
  const FixUp fix_up = fix_ups_.try_emplace({place.file, id}, FixUpFor(metadata)).first->second;
  if (!run_.series[id].metadata) run_.series[id].metadata = metadata;
  if (!HasTensor(value, fix_up)) return;

  const uint32_t holder = value.tag().empty() ? InternTag(value.node_name()) : id;
  Series& series = run_.series[holder];
  const Result<Tensor> tensor = TensorOf(value, fix_up);
  if (!tensor) diagnostics_.Report(run_.files.Within(place, tensor.problem()));
  const bool is_number = tensor && tensor->info().is_real() && tensor->size() == 1;
  const double number = is_number ? tensor->Number(0) : 0;
  if (metadata) NoteKind(series, *metadata, is_number);
  series.SetSession(SessionIn(place.file));
  const bool is_plain =
      holder == id && fix_up == FixUp::kNone && is_number && series.has_one_kind();
  tags_[holder].plain_in_session = is_plain ? SessionIn(place.file) : kNone;
  if (is_number && tensor->shape().empty() && DoubleHoldsExactly(*tensor)) {
    series.AppendScalar(event.step(), event.wall_time(), tensor->dtype(), number);
  } else {
    StoredValue stored{place, static_cast<uint32_t>(position), static_cast<uint8_t>(fix_up),
                       is_number};
    if (is_number && IsWideInteger(tensor->dtype())) {
      const WideInteger exact = LoadWideInteger(tensor->dtype(), tensor->Element(0).data());
      stored.rounding_error = static_cast<int16_t>(exact - ToWideInteger(number));
    }
    series.AppendStored(event.step(), event.wall_time(), stored, number);
  }
}

bool RunReader::GoesBack(int64_t step) {
  return step < std::exchange(last_summary_step_, step) && !purges_on_start_;
}

void RunReader::PurgeTag(Bytes tag, int64_t step) {
  for (SeriesTable* table : {&run_.series, &run_.run_metadata}) {
    if (const uint32_t id = table->Find(tag); id != kNone) (*table)[id].Purge(step);
  }
}

void RunReader::OnStart(const pb::Event& event, uint32_t file) {
  const int64_t step = event.step();
  last_session_ = {file, run_.AddSession({file, step, event.wall_time()})};
  sessions_[file] = last_session_.second;
  if (!purges_on_start_ || !std::exchange(has_started_, true)) return;
  for (SeriesTable* table : {&run_.series, &run_.run_metadata}) {
    for (uint32_t id = 0; id < table->size(); ++id) (*table)[id].Purge(step);
  }
}

}  // namespace loupe
