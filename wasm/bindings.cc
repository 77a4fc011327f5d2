// Carries calls between JavaScript and the engine. Views of memory are valid until the next call.
#include <emscripten/bind.h>
#include <emscripten/val.h>

#include "features/archives/unpacking.h"
#include "formats/archive/tar_lister.h"
#include "formats/archive/zip_lister.h"
#include "rpc/query.h"
#include "workspace/engine.h"

namespace {

using emscripten::val;
using loupe::Engine;
using loupe::Inflater;
using loupe::Lister;

EMSCRIPTEN_DECLARE_VAL_TYPE(ByteView);

ByteView ViewOf(std::span<const char> bytes) {
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  return ByteView(val(emscripten::typed_memory_view(bytes.size(), data)));
}

// As bytes, which a TextDecoder reads several times as fast as embind makes a string.
ByteView Ask(Engine& engine, const std::string& query, uint32_t unit,
             const std::string& arguments) {
  static std::string answer;
  std::string().swap(answer);
  answer = engine.Ask(query, unit, arguments);
  return ViewOf(answer);
}

ByteView Attachment(Engine& engine) { return ViewOf(engine.attachment()); }
ByteView Attach(Engine& engine, uint32_t size) { return ViewOf(engine.Attach(size)); }
ByteView Input(Engine& engine) { return ViewOf(engine.Input()); }

ByteView Supply(Engine& engine, uint32_t file, double offset, uint32_t size) {
  return ViewOf(engine.Supply({file, static_cast<uint64_t>(offset), size}));
}

Inflater* NewInflater(const std::string& stream) {
  return new Inflater(loupe::InflaterOfJson(stream));
}
Inflater Fork(const Inflater& inflater) { return inflater; }
double Consumed(const Inflater& inflater) { return static_cast<double>(inflater.consumed()); }

ByteView Inflate(Inflater& inflater, const std::string& input, uint32_t most_bytes) {
  return ViewOf(loupe::InflateSome(inflater, input, most_bytes));
}

Lister* NewLister(bool is_zip, double size) {
  if (is_zip) return new loupe::ZipLister(static_cast<uint64_t>(size));
  return new loupe::TarLister();
}
double WantedOffset(const Lister& lister) { return static_cast<double>(lister.wanted_offset()); }
void Give(Lister& lister, const std::string& bytes) { lister.Give(bytes); }

std::string Finish(Lister& lister, double size) {
  return loupe::ListingAsJson(lister, static_cast<uint64_t>(size));
}

uint32_t ZipHeaderBytes(const std::string& bytes) { return loupe::LocalHeaderBytes(bytes); }

// The text of #api.
std::string DescribeQueries() {
  loupe::TypeDefinitions types;
  loupe::Describe(loupe::kLayout<loupe::ByteRange>, types);
  loupe::DescribeUnpacking(types);
  return loupe::AllQueries().AsTypeScript(types);
}

}  // namespace

EMSCRIPTEN_BINDINGS(tensorloupe) {
  emscripten::register_type<ByteView>("Uint8Array<ArrayBuffer>");
  emscripten::class_<Engine>("Engine")
      .constructor<>()
      .function("ask", &Ask)
      .function("attach", &Attach)
      .function("attachment", &Attachment)
      .function("supply", &Supply)
      .function("refuse", &Engine::Refuse)
      .function("input", &Input)
      .function("feed", &Engine::Feed);
  emscripten::class_<Inflater>("Inflater")
      .constructor(&NewInflater, emscripten::allow_raw_pointers())
      .function("fork", &Fork)
      .function("inflate", &Inflate)
      .function("consumed", &Consumed)
      .function("isDone", &Inflater::is_done)
      .function("problem", &loupe::ProblemAsJson);
  emscripten::class_<Lister>("Lister")
      .constructor(&NewLister, emscripten::allow_raw_pointers())
      .function("wantedOffset", &WantedOffset)
      .function("wantedSize", &Lister::wanted_size)
      .function("give", &Give)
      .function("finish", &Finish);
  emscripten::function("packingOf", &loupe::PackingAsJson);
  emscripten::function("stubFileOf", &loupe::StubFileAsJson);
  emscripten::function("zipHeaderBytes", &ZipHeaderBytes);
  emscripten::function("describeQueries", &DescribeQueries);
}
