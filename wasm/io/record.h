// TFRecord framing, which event files and dumps share:
//
//   | length: 8 bytes | its checksum: 4 | payload: `length` bytes | its checksum: 4 |
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/result.h"
#include "io/file.h"
#include "io/wire.h"

namespace loupe {

constexpr size_t kLengthBytes = 8;
constexpr size_t kChecksumBytes = 4;
constexpr size_t kHeaderBytes = kLengthBytes + kChecksumBytes;
constexpr size_t kFramingBytes = kHeaderBytes + kChecksumBytes;

// Where a record lies, so that its payload can stay in the file.
struct RecordPlace {
  uint64_t offset;  // Of its header.
  uint32_t payload_bytes;
  uint32_t file;  // A position in RecordFiles.
};

// Takes the sound records of one run or dump, file after file.
class RecordSink {
 public:
  virtual ~RecordSink() = default;

  // `payload` is valid only during the call.
  virtual void OnRecord(Bytes payload, const RecordPlace& place) = 0;

  // May take sound records from the start of `data`, which lies at `offset`, if it has a faster way
  // to verify and read them. Returns their size, with their framing.
  virtual size_t TakeExpected(Bytes /*data*/, uint64_t /*offset*/, uint32_t /*file*/) { return 0; }
};

// The files of one run or dump, in reading order. Borrows them.
class RecordFiles {
 public:
  // Returns its position.
  uint32_t Add(const File& file) {
    files_.push_back(&file);
    return static_cast<uint32_t>(files_.size() - 1);
  }
  bool empty() const { return files_.empty(); }
  const std::string& path(uint32_t file) const { return files_[file]->path(); }

  // Reads a payload again, and checks that it is still what its checksum says.
  Result<SharedBytes> Read(const RecordPlace& place) const;

  template <typename Message>
  Result<Message> ReadMessage(const RecordPlace& place) const {
    ASSIGN_OR_RETURN(const SharedBytes payload, Read(place));
    Message message;
    if (!Parse(payload.bytes, message)) return Undecodable(place);
    return message;
  }

  // `what` completes "record at byte N ...".
  Problem At(const RecordPlace& place, std::string code, const std::string& what) const;
  Problem Undecodable(const RecordPlace& place) const;

  // Places a problem that was found in a record's content, without knowledge of the file.
  Problem Within(const RecordPlace& place, const Problem& problem) const;

 private:
  std::vector<const File*> files_;
};

}  // namespace loupe
