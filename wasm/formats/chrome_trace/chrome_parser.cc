#include "formats/chrome_trace/chrome_parser.h"

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "rpc/json.h"

namespace loupe {
namespace {

constexpr Bytes kByteOrderMark = "\xEF\xBB\xBF";

// Of the values that say which rank and which GPU it is.
constexpr size_t kMostTopValueBytes = 1 << 20;

std::optional<uint32_t> SmallCount(JsonIn number) {
  if (number.is_list() || number.is_object()) return std::nullopt;
  const std::optional<int64_t> count = ScaledInteger(number.Spelled(), 0);
  if (!count || *count < 0 || *count >= kNone) return std::nullopt;
  return *count;
}

}  // namespace

ChromeParser::ChromeParser(std::string path, Trace& trace, Diagnostics& diagnostics)
    : TraceParser(std::move(path), trace, diagnostics), importer_(trace) {
  trace.format = "chrome";
}

std::optional<bool> ChromeParser::IsTrace(Bytes head) {
  Trace trace;
  Diagnostics ignored;
  ChromeParser parser("", trace, ignored);
  parser.is_sniffing_ = true;
  parser.Feed(head);
  return parser.place_ == Place::kDone ? parser.is_trace_.value_or(false) : parser.is_trace_;
}

void ChromeParser::Take(Bytes block) {
  buffer_ += block;
  if (buffer_.size() >= wanted_bytes_) Parse();
}

void ChromeParser::Settle() {
  if (!has_stopped()) Parse();
  importer_.PairEdges();
}

bool ChromeParser::IsWhole() const {
  if (trace().is_full() || place_ == Place::kAfterDamage) return false;
  // A bare list need not be closed.
  if (place_ == Place::kEvents) return is_bare_list_ && buffer_.empty();
  return place_ == Place::kDone || is_trace_.value_or(false);
}

void ChromeParser::End() {
  if (has_stopped()) return;
  Parse();
  if (place_ == Place::kDone || place_ == Place::kAfterDamage) return;
  if (is_bare_list_ && buffer_.empty()) return;
  SetTail(fed_bytes() - buffer_.size(),
          "is cut short after " + Counted(fed_bytes(), "byte") +
              ". It may still be being written or copied; every event before the cut was read.");
}

void ChromeParser::Parse() {
  const size_t size = buffer_.size();
  buffer_.append(kEventPaddingBytes, '\0');
  at_ = buffer_.data();
  end_ = at_ + size;
  for (bool goes_on = true; goes_on && !has_stopped() && !(is_sniffing_ && is_trace_);) {
    switch (place_) {
      case Place::kStart:
        goes_on = ParseStart();
        break;
      case Place::kTopKey:
        goes_on = ParseTopKey();
        break;
      case Place::kTopValue:
        goes_on = ParseTopValue();
        break;
      case Place::kEvents:
      case Place::kAfterDamage:
        goes_on = ParseEvents();
        break;
      case Place::kDone:
        goes_on = false;
        if (!SkipSpace()) break;
        Stop("bad_trace", offset(),
             "goes on at byte " + WithCommas(offset()) +
                 ", after its JSON has ended. The rest was not read.");
    }
  }
  const size_t used = at_ - buffer_.data();
  buffer_.resize(size);
  buffer_.erase(0, used);
  // A large event is scanned again only when it has doubled.
  wanted_bytes_ = 2 * buffer_.size();
}

// Returns whether a byte follows.
bool ChromeParser::SkipSpace() {
  while (at_ != end_ && static_cast<uint8_t>(*at_) <= ' ') ++at_;
  return at_ != end_;
}

bool ChromeParser::ParseStart() {
  const Bytes rest(at_, end_ - at_);
  if (rest.starts_with(kByteOrderMark)) at_ += kByteOrderMark.size();
  if ((rest.size() < 3 && kByteOrderMark.starts_with(rest)) || !SkipSpace()) return false;
  is_bare_list_ = *at_ == '[';
  place_ = is_bare_list_ ? Place::kEvents : *at_ == '{' ? Place::kTopKey : Place::kDone;
  if (place_ != Place::kDone) ++at_;
  return true;
}

bool ChromeParser::ParseTopKey() {
  while (SkipSpace() && *at_ == ',') ++at_;
  if (at_ == end_) return false;
  if (*at_ != '"') {
    at_ += *at_ == '}';
    place_ = Place::kDone;
    return true;
  }
  const Bytes rest(at_, end_ - at_);
  size_t close = 1;
  while (close < rest.size() && rest[close] != '"') close += rest[close] == '\\' ? 2 : 1;
  const size_t value = rest.find_first_not_of(" \t\r\n:", close + 1);
  if (value == Bytes::npos) {
    if (rest.size() > kMaxTraceEventBytes) place_ = Place::kDone;
    return place_ == Place::kDone;
  }
  key_ = rest.substr(1, close - 1);
  at_ += value;
  const bool has_events = key_ == "traceEvents" && *at_ == '[';
  if (has_events) is_trace_ = true;
  at_ += has_events;
  place_ = has_events ? Place::kEvents : Place::kTopValue;
  return true;
}

bool ChromeParser::ParseTopValue() {
  const char* start = at_;
  for (; at_ != end_; ++at_) {
    if (is_in_string_) {
      is_in_string_ = follows_backslash_ || *at_ != '"';
      follows_backslash_ = !follows_backslash_ && *at_ == '\\';
    } else if (*at_ == '{' || *at_ == '[') {
      ++depth_;
    } else if (depth_ == 0 && (*at_ == ',' || *at_ == '}')) {
      break;
    } else {
      depth_ -= depth_ > 0 && (*at_ == '}' || *at_ == ']');
      is_in_string_ = *at_ == '"';
    }
  }
  const bool is_wanted = !is_sniffing_ && (key_ == "distributedInfo" || key_ == "deviceProperties");
  if (is_wanted && value_.size() < kMostTopValueBytes) value_.append(start, at_);
  if (at_ == end_) return false;
  if (is_wanted) UseTopValue();
  value_.clear();
  place_ = Place::kTopKey;
  return true;
}

void ChromeParser::UseTopValue() {
  JsonIn::Parse(value_, [this](JsonIn value) {
    if (key_ == "distributedInfo" && value.is_object()) {
      trace().rank = SmallCount(value.Member("rank"));
      trace().world_size = SmallCount(value.Member("world_size"));
    } else if (value.is_list() && value.size() > 0 && value.At(0).is_object()) {
      const JsonIn name = value.At(0).Member("name");
      if (name.is_text()) trace().gpu_name = Abridged(name.Text());
    }
  });
}

void ChromeParser::SkipDamage(const char* code, const std::string& what) {
  if (place_ == Place::kEvents) {
    Report(code, offset(), "the event at byte " + WithCommas(offset()) + what);
  }
  place_ = Place::kAfterDamage;
  if (!is_trace_) is_trace_ = false;
  ++at_;
}

bool ChromeParser::ParseEvents() {
  while (!(is_sniffing_ && is_trace_)) {
    if (place_ == Place::kAfterDamage) {
      at_ = std::find(at_, end_, '{');
    } else {
      while (at_ != end_ && (*at_ == ',' || static_cast<uint8_t>(*at_) <= ' ')) ++at_;
    }
    if (at_ == end_) return false;
    if (*at_ == ']') {
      ++at_;
      place_ = is_bare_list_ ? Place::kDone : Place::kTopKey;
      return true;
    }
    const char* next = at_;
    const ScanOutcome outcome =
        *at_ == '{' ? ScanEvent(next, end_, event_) : ScanOutcome::kMalformed;
    if (outcome == ScanOutcome::kCutShort) {
      if (static_cast<size_t>(end_ - at_) <= kMaxTraceEventBytes) return false;
      SkipDamage("too_large", " has over " + Counted(kMaxTraceEventBytes, "byte") +
                                  ", which is the limit. Skipped it, and read on.");
      at_ = end_;
    } else if (outcome == ScanOutcome::kMalformed) {
      SkipDamage("bad_event", " is not sound JSON. Skipped it, and read on.");
    } else if (place_ == Place::kAfterDamage && !event_.Has(EventKey::kPhase)) {
      at_ = next;  // Only the arguments of the damaged one.
    } else {
      place_ = Place::kEvents;
      if (!is_trace_) is_trace_ = event_.Has(EventKey::kPhase);
      if (!importer_.Add(event_)) {
        Report("bad_time", offset(),
               "the event at byte " + WithCommas(offset()) +
                   " has a ts or dur that is no possible number of microseconds. Skipped it.");
      }
      at_ = next;
      if (trace().is_full()) {
        StopAtLimit(offset());
        return false;
      }
    }
  }
  return false;
}

}  // namespace loupe
