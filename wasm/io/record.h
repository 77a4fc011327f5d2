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

  // An optional fast path, called after each OnRecord() with the bytes that follow, which lie at
  // `offset` in the file. It may consume whole records from the start of `data`, and must verify
  // their checksums itself. Returns how many bytes it consumed, framing included.
  virtual size_t TakeExpected(Bytes /*data*/, uint64_t /*offset*/, uint32_t /*file*/) { return 0; }
};

// The files of one run or dump, in reading order. Borrows them.
class RecordFiles {
 public:
  // Returns the file's position, for RecordPlace::file.
  uint32_t Add(const File& file) {
    files_.push_back(&file);
    return static_cast<uint32_t>(files_.size() - 1);
  }
  bool empty() const { return files_.empty(); }
  uint32_t size() const { return static_cast<uint32_t>(files_.size()); }
  const File& operator[](uint32_t file) const { return *files_[file]; }
  const std::string& path(uint32_t file) const { return files_[file]->path(); }

  // Reads a payload again, which may be pending. Fails with "changed" if it no longer matches its
  // checksum.
  Result<SharedBytes> Read(const RecordPlace& place) const;

  // As Read(), and parses the payload as a protobuf message.
  template <typename Message>
  Result<Message> ReadMessage(const RecordPlace& place) const {
    ASSIGN_OR_RETURN(const SharedBytes payload, Read(place));
    Message message;
    if (!Parse(payload.bytes, message)) return Undecodable(place);
    return message;
  }

  // Makes a problem about the record at `place`. `what` completes "record at byte N ...".
  Problem At(const RecordPlace& place, std::string code, const std::string& what) const;
  Problem Undecodable(const RecordPlace& place) const;

  // Adds the path and offset to a problem that was found in a record's content. Its message must be
  // a noun phrase, which completes "record at byte N holds ...".
  Problem Within(const RecordPlace& place, const Problem& problem) const;

 private:
  std::vector<const File*> files_;
};

}  // namespace loupe
