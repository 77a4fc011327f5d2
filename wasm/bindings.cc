// Carries calls between JavaScript and the engine. Views of memory are valid until the next call.
#include <emscripten/bind.h>
#include <emscripten/val.h>

#include "api/engine.h"

namespace {

using emscripten::val;
using loupe::Engine;

EMSCRIPTEN_DECLARE_VAL_TYPE(ByteView);

ByteView ViewOf(std::span<const char> bytes) {
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  return ByteView(val(emscripten::typed_memory_view(bytes.size(), data)));
}

ByteView Attachment(Engine& engine) { return ViewOf(engine.attachment()); }
ByteView Attach(Engine& engine, uint32_t size) { return ViewOf(engine.Attach(size)); }
ByteView Input(Engine& engine) { return ViewOf(engine.Input()); }

ByteView Supply(Engine& engine, uint32_t file, double offset, uint32_t size) {
  return ViewOf(engine.Supply({file, static_cast<uint64_t>(offset), size}));
}

}  // namespace

EMSCRIPTEN_BINDINGS(tensorloupe) {
  emscripten::register_type<ByteView>("Uint8Array<ArrayBuffer>");
  emscripten::class_<Engine>("Engine")
      .constructor<>()
      .function("ask", &Engine::Ask)
      .function("attach", &Attach)
      .function("attachment", &Attachment)
      .function("supply", &Supply)
      .function("refuse", &Engine::Refuse)
      .function("input", &Input)
      .function("feed", &Engine::Feed);
  emscripten::function("describeQueries", &Engine::DescribeQueries);
}
