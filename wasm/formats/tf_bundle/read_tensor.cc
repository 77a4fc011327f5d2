// The elements of a bundle's tensors, whatever their slices and their byte order.
#include <algorithm>

#include "base/text.h"
#include "formats/tf_bundle/piece_reader.h"
#include "io/wire.h"

namespace loupe {
namespace {

constexpr uint64_t kStringsPerMark = 1024;
constexpr uint64_t kLongestVarint = 10;

Result<SharedBytes> ReadBytes(const StoredPiece& piece, uint64_t from, uint64_t size) {
  if (size == 0) return SharedBytes{};
  return piece.file->Read(piece.offset + from, static_cast<size_t>(size));
}

// The part [begin, end) of a piece's elements.
struct Part {
  const StoredPiece* piece;
  uint64_t begin;
  uint64_t end;
};

std::vector<Part> PartsOf(const BundleEntry& entry, uint64_t first, uint64_t count) {
  if (count == 0) return {};
  if (!entry.is_sliced) return {{entry.pieces.data(), first, first + count}};
  std::vector<Part> parts;
  for (const StoredPiece& piece : entry.pieces) {
    const Part part{&piece, CountBefore(piece.box, entry.shape, first),
                    CountBefore(piece.box, entry.shape, first + count)};
    if (part.begin < part.end) parts.push_back(part);
  }
  return parts;
}

// Calls `move(from, to, count)` with positions in the part and in the range that starts at `first`.
template <typename Mover>
void Scatter(const BundleEntry& entry, const Part& part, uint64_t first, Mover move) {
  for (uint64_t at = part.begin; at < part.end;) {
    const ElementRun run =
        entry.is_sliced ? RunAt(part.piece->box, entry.shape, at) : ElementRun{at, part.end - at};
    const uint64_t count = std::min(run.count, part.end - at);
    move(static_cast<size_t>(at - part.begin), static_cast<size_t>(run.index - first),
         static_cast<size_t>(count));
    at += count;
  }
}

// Reads every part, so that one round fetches all that are pending.
template <typename T, typename Reader>
Result<std::vector<T>> ReadParts(const std::vector<Part>& parts, Reader read) {
  std::vector<T> contents;
  for (const Part& part : parts) {
    Result<T> content = read(part);
    if (content) contents.push_back(std::move(*content));
    if (!content && !IsPending(content.problem())) return content.problem();
  }
  if (contents.size() < parts.size()) return Pending();
  return contents;
}

Result<Tensor> ReadFixedWidth(const Bundle& bundle, const BundleEntry& entry, uint64_t first,
                              uint64_t count) {
  const size_t width = InfoOf(entry.dtype).bytes;
  const Shape flat{static_cast<int64_t>(count)};
  const std::vector<Part> parts = PartsOf(entry, first, count);
  ASSIGN_OR_RETURN(const std::vector<SharedBytes> contents,
                   ReadParts<SharedBytes>(parts, [width](const Part& part) {
                     return ReadBytes(*part.piece, part.begin * width,
                                      (part.end - part.begin) * width);
                   }));
  if (parts.size() == 1 && !bundle.is_big_endian) {
    return Tensor::OfFixedWidth(entry.dtype, flat, contents.front());
  }
  std::string elements(static_cast<size_t>(count) * width, '\0');
  for (size_t i = 0; i < parts.size(); ++i) {
    Scatter(entry, parts[i], first, [&](size_t from, size_t to, size_t run) {
      std::memcpy(&elements[to * width], &contents[i].bytes[from * width], run * width);
    });
  }
  if (bundle.is_big_endian) SwapByteOrder(entry.dtype, elements);
  return Tensor::OfFixedWidth(entry.dtype, flat, SharedBytes::Own(std::move(elements)));
}

Problem BadLengths(const BundleEntry& entry, const StoredPiece& piece) {
  return {"bad_checksum", piece.file->path(), piece.offset,
          "the lengths of the strings of tensor " + Quoted(entry.key) + " do not fit its " +
              Counted(piece.size, "byte") + " at byte " + WithCommas(piece.offset) + "."};
}

// Reads the lengths of `count` strings from a mark, and moves the mark past them.
Result<std::vector<uint64_t>> ReadLengths(const BundleEntry& entry, const StoredPiece& piece,
                                          uint64_t count, StringMarks::Mark& mark) {
  ASSIGN_OR_RETURN(const SharedBytes bytes,
                   ReadBytes(piece, mark.length_at,
                             std::min(count * kLongestVarint, piece.size - mark.length_at)));
  WireReader in(bytes.bytes);
  std::vector<uint64_t> lengths(static_cast<size_t>(count));
  for (uint64_t& length : lengths) {
    length = in.Varint();
    if (!in.ok() || length > piece.size - mark.text_at) return BadLengths(entry, piece);
    mark.text_at += length;
  }
  mark.length_at += in.Take(0).data() - bytes.bytes.data();
  return lengths;
}

// No string can be found before all the lengths have been passed, so that is done only once.
Result<const StringMarks*> MarksOf(const Bundle& bundle, const BundleEntry& entry,
                                   const StoredPiece& piece) {
  StringMarks& found = bundle.string_marks[&piece];
  std::vector<StringMarks::Mark>& marks = found.marks;
  for (uint64_t passed = 0; (passed = (marks.size() - 1) * kStringsPerMark) < piece.elements;) {
    StringMarks::Mark mark = marks.back();
    ASSIGN_OR_RETURN(
        const std::vector<uint64_t> lengths,
        ReadLengths(entry, piece, std::min(kStringsPerMark, piece.elements - passed), mark));
    for (const uint64_t length : lengths) found.longest = std::max(found.longest, length);
    marks.push_back(mark);
  }
  if (marks.back().length_at + sizeof(uint32_t) + marks.back().text_at != piece.size) {
    return BadLengths(entry, piece);
  }
  return &found;
}

Result<std::vector<std::string>> ReadStringPart(const Bundle& bundle, const BundleEntry& entry,
                                                const Part& part) {
  const StoredPiece& piece = *part.piece;
  ASSIGN_OR_RETURN(const StringMarks* found, MarksOf(bundle, entry, piece));
  const std::vector<StringMarks::Mark>& marks = found->marks;
  const uint64_t text_start = marks.back().length_at + sizeof(uint32_t);
  StringMarks::Mark mark = marks[static_cast<size_t>(part.begin / kStringsPerMark)];
  const auto skipped = ReadLengths(entry, piece, part.begin % kStringsPerMark, mark);
  if (!skipped) return skipped.problem();
  const uint64_t from = mark.text_at;
  ASSIGN_OR_RETURN(const std::vector<uint64_t> lengths,
                   ReadLengths(entry, piece, part.end - part.begin, mark));
  if (mark.text_at - from > kMaxReadBytes) return bundle.TooLarge(entry);
  ASSIGN_OR_RETURN(const SharedBytes text,
                   ReadBytes(piece, text_start + from, mark.text_at - from));
  WireReader in(text.bytes);
  std::vector<std::string> strings;
  strings.reserve(lengths.size());
  for (const uint64_t length : lengths) strings.emplace_back(in.Take(length));
  return strings;
}

Result<Tensor> ReadStrings(const Bundle& bundle, const BundleEntry& entry, uint64_t first,
                           uint64_t count) {
  const std::vector<Part> parts = PartsOf(entry, first, count);
  ASSIGN_OR_RETURN(auto contents, ReadParts<std::vector<std::string>>(parts, [&](const Part& part) {
                     return ReadStringPart(bundle, entry, part);
                   }));
  std::vector<std::string> strings(static_cast<size_t>(count));
  for (size_t i = 0; i < parts.size(); ++i) {
    Scatter(entry, parts[i], first, [&](size_t from, size_t to, size_t run) {
      std::move(&contents[i][from], &contents[i][from] + run, &strings[to]);
    });
  }
  return Tensor::OfStrings({static_cast<int64_t>(count)}, std::move(strings));
}

}  // namespace

Result<Tensor> Bundle::ReadRange(const WeightEntry& entry, uint64_t first, uint64_t count) const {
  const auto read = entry.dtype == DType::kString ? ReadStrings : ReadFixedWidth;
  return read(*this, AsStored(entry), first, count);
}

Result<uint64_t> Bundle::LongestString(const WeightEntry& entry) const {
  if (entry.problem) return *entry.problem;
  uint64_t longest = 0;
  for (const StoredPiece& piece : AsStored(entry).pieces) {
    ASSIGN_OR_RETURN(const StringMarks* marks, MarksOf(*this, AsStored(entry), piece));
    longest = std::max(longest, marks->longest);
  }
  if (longest > kMaxReadBytes) return TooLarge(entry);
  return longest;
}

Result<Tensor> Bundle::ReadWhole(const BundleEntry& entry) const {
  if (entry.problem) return *entry.problem;
  if (entry.bytes > kMaxReadBytes) return TooLarge(entry);
  // Asking for whole pieces first fetches all that the two passes below need in one round.
  std::vector<Part> parts;
  parts.reserve(entry.pieces.size());
  for (const StoredPiece& piece : entry.pieces) parts.push_back({&piece, 0, piece.elements});
  const auto held = ReadParts<SharedBytes>(
      parts, [](const Part& part) { return ReadBytes(*part.piece, 0, part.piece->size); });
  if (!held) return held.problem();
  if (const Result<bool> sound = TensorCheck(*this, entry).Advance(); !sound)
    return sound.problem();
  ASSIGN_OR_RETURN(const Tensor flat, ReadElements(entry, 0, entry.elements));
  return flat.Reshaped(entry.shape);
}

}  // namespace loupe
