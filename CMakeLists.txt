# Builds wasm/ for WebAssembly under emcmake, and otherwise natively with its tests.
# scripts/setup/compile.mjs fetches the libraries and passes their paths.
cmake_minimum_required(VERSION 3.25)

# Otherwise protobuf's configure checks link with other flags, and Emscripten compiles a second libc.
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(tensorloupe C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(FUZZ "Build the libFuzzer targets of tests/fuzz/ in place of the tests" OFF)

if(EMSCRIPTEN)
  set(target_flags -O3 -msimd128 -fwasm-exceptions)
elseif(FUZZ)
  # 32 bits, so that size_t wraps where it does in WebAssembly.
  set(target_flags -m32 -msse2 -mfpmath=sse -fforce-enable-int128 -O1 -gline-tables-only)
else()
  set(target_flags -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()
add_compile_options(${target_flags})
add_link_options(${target_flags})

include(cmake/by-folder.cmake)
include(cmake/precompiled.cmake)
include(cmake/libraries.cmake)
add_subdirectory(proto)
add_subdirectory(wasm)
if(NOT EMSCRIPTEN)
  add_subdirectory(tests/fuzz)
endif()
