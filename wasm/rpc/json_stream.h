#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "base/bytes.h"

namespace loupe {

// A JSON text that is produced as it is drained, so that it never has to fit in memory. It is a
// queue of finished text and of lists that have yet to be written. Values are spelled as
// docs/command-line.md says.
class JsonStream {
 public:
  // Writes one item of a list. If a read is pending it returns false: what it wrote is discarded,
  // and it is called again for the same item.
  using ItemWriter = std::function<bool(JsonStream& out, uint64_t index)>;

  JsonStream& Raw(std::string_view json);
  JsonStream& Text(Bytes text);
  JsonStream& TextOrNull(Bytes text) { return text.empty() ? Raw("null") : Text(text); }
  JsonStream& Base64(Bytes bytes);
  JsonStream& Float(double value);
  JsonStream& Int(int64_t value);
  JsonStream& Count(uint64_t value);

  // Writes `"key":`, after a comma unless an object has just begun.
  JsonStream& Key(Bytes key);

  // Writes the items now, in brackets.
  template <typename Items, typename Writer>
  JsonStream& Array(const Items& items, Writer write) {
    Raw("[");
    bool is_first = true;
    for (const auto& item : items) {
      if (!std::exchange(is_first, false)) Raw(",");
      write(item);
    }
    return Raw("]");
  }

  // Queues `count` items, which Drain() has `write` produce and separates by commas. So whatever
  // `write` refers to must outlive the stream. An item that writes nothing is left out.
  JsonStream& Later(uint64_t count, ItemWriter write);
  JsonStream& ArrayLater(uint64_t count, ItemWriter write) {
    return Raw("[").Later(count, std::move(write)).Raw("]");
  }

  // Returns about `bytes` more of the text, and "" at its end. Returns nullopt if a read is
  // pending: nothing is lost, so call again.
  std::optional<std::string> Drain(size_t bytes);

 private:
  struct List {
    ItemWriter write;
    uint64_t count = 0;
    uint64_t next = 0;
    bool needs_comma = false;
  };

  std::string& Tail();
  bool AdvanceList();

  std::deque<std::variant<std::string, List>> parts_;
  std::string drained_;
};

}  // namespace loupe
