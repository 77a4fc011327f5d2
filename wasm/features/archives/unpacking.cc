#include "features/archives/unpacking.h"

#include "formats/archive/packing.h"
#include "io/stub_file.h"

namespace loupe {
namespace {

template <typename T>
std::string AsJson(const T& value) {
  std::string attachment;
  std::string text;
  Encode(value, {text, attachment});
  return text;
}

}  // namespace

std::string PackingAsJson(const std::string& head) { return AsJson(PackingOf(head)); }

std::string StubFileAsJson(const std::string& head) { return AsJson(StubFileProblem("", head)); }

Inflater InflaterOfJson(const std::string& stream) {
  PackedStream decoded;
  JsonIn::Document(stream, [&decoded](JsonIn in) { Decode(in, decoded); });
  return Inflater(decoded);
}

Bytes InflateSome(Inflater& inflater, Bytes input, uint32_t most_bytes) {
  static std::string output;
  if (output.size() < most_bytes) output.resize(most_bytes);
  return {output.data(), inflater.Inflate(input, {output.data(), most_bytes})};
}

std::string ProblemAsJson(const Inflater& inflater) { return AsJson(inflater.problem()); }

std::string ListingAsJson(Lister& lister, uint64_t archive_size) {
  return AsJson(lister.Finish(archive_size));
}

void DescribeUnpacking(TypeDefinitions& types) {
  Describe(kLayout<Packing>, types);
  Describe(kLayout<ArchiveListing>, types);
}

}  // namespace loupe
