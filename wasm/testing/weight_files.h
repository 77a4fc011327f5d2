// Files of weights for tests, read as the engine reads them: through a cache, in several attempts.
#pragma once

#include <zlib.h>

#include <map>
#include <string>
#include <vector>

#include "formats/weight_files/listing_reader.h"
#include "io/block_cache.h"

namespace loupe {

template <typename T>
std::string RawOf(const std::vector<T>& values) {
  std::string bytes;
  for (const T value : values) AppendRaw(bytes, value);
  return bytes;
}

// Deflate's own way to leave bytes as they are.
inline std::string DeflatedPlainly(Bytes content) {
  std::string packed;
  do {
    const Bytes block = content.substr(0, 60'000);
    content.remove_prefix(block.size());
    packed += static_cast<char>(content.empty());
    AppendRaw(packed, static_cast<uint16_t>(block.size()));
    AppendRaw(packed, static_cast<uint16_t>(~block.size()));
    packed += block;
  } while (!content.empty());
  return packed;
}

inline std::string ZipOf(const std::map<std::string, std::string>& members, bool deflates = false) {
  std::string body;
  std::string directory;
  for (const auto& [name, content] : members) {
    const std::string packed = deflates ? DeflatedPlainly(content) : content;
    const auto crc = crc32_z(0, reinterpret_cast<const Bytef*>(content.data()), content.size());
    const std::string shared = RawOf<uint32_t>(
        {deflates ? 8U << 16 : 0, 0, static_cast<uint32_t>(crc),
         static_cast<uint32_t>(packed.size()), static_cast<uint32_t>(content.size()),
         static_cast<uint32_t>(name.size())});
    directory.append("PK\1\2").append(4, '\0').append(shared).append(10, '\0');
    AppendRaw(directory, static_cast<uint32_t>(body.size()));
    directory += name;
    body.append("PK\3\4").append(2, '\0').append(shared).append(name) += packed;
  }
  const auto size = static_cast<uint32_t>(directory.size());
  return body + directory + "PK\5\6" +
         RawOf<uint32_t>({0, 0, size, static_cast<uint32_t>(body.size())}) + std::string(2, '\0');
}

class FetchedWeights {
 public:
  FetchedWeights(ListerMaker make_lister, std::string content)
      : content_(std::move(content)), file_(cache_, 0, "file"), reader_(diagnostics_, make_lister) {
    file_.set_size(content_.size());
    reader_.AddFile(file_);
  }

  // Repeats `query`, which returns a Result, until it is not pending.
  template <typename Query>
  auto Ask(Query query) {
    for (;;) {
      auto answer = query();
      for (const ByteRange& range : cache_.EndAttempt()) {
        content_.copy(cache_.Supply(range).data(), range.size, range.offset);
        fetched_bytes += range.size;
      }
      if (answer || !IsPending(answer.problem())) return answer;
    }
  }

  Result<const Weights*> Open() {
    return Ask([this] { return reader_.weights(); });
  }

  // These three require that it opens, and has the key.
  const WeightEntry& Entry(Bytes key) { return *(*Open())->Find(key); }

  std::vector<double> Numbers(Bytes key, uint64_t first = 0, uint64_t count = UINT64_MAX) {
    const Weights& weights = **Open();
    const Result<Tensor> tensor =
        Ask([&] { return weights.ReadElements(*weights.Find(key), first, count); });
    std::vector<double> numbers(tensor ? tensor->size() : 0);
    if (!numbers.empty()) tensor->Widen(0, numbers);
    return numbers;
  }

  // The code of what is wrong with the tensor, or "".
  std::string Check(Bytes key) {
    TensorCheck check(**Open(), Entry(key));
    const Result<bool> is_sound = Ask([&check] { return check.Advance(); });
    return is_sound ? "" : is_sound.problem().code;
  }

  uint64_t fetched_bytes = 0;

 private:
  std::string content_;
  BlockCache cache_{1 << 20};
  CachedFile file_;
  Diagnostics diagnostics_;
  ListingReader reader_;
};

// Changes each byte of a file in turn, and cuts it there, and reads all that can then be read.
// Returns how many of these files had a problem.
inline size_t SweepWeights(ListerMaker make_lister, const std::string& sound) {
  size_t noticed = 0;
  for (size_t at = 0; at < sound.size(); ++at) {
    std::string changed = sound;
    changed[at] = static_cast<char>(changed[at] ^ (1 << at % 8));
    for (const std::string& content : {changed, sound.substr(0, at)}) {
      FetchedWeights file(make_lister, content);
      const Result<const Weights*> weights = file.Open();
      bool has_problem = !weights || !(*weights)->problems.empty();
      for (size_t i = 0; weights && i < (*weights)->entries.size(); ++i) {
        const WeightEntry& entry = (*weights)->entries[i];
        if (InfoOf(entry.dtype).is_real()) file.Numbers(entry.key, 0, 100);
        has_problem |= !file.Check(entry.key).empty();
      }
      noticed += has_problem;
    }
  }
  return noticed;
}

}  // namespace loupe
