# The third-party libraries, built from the pinned sources.
set(CMAKE_POLICY_VERSION_MINIMUM 3.5)

set(protobuf_BUILD_TESTS OFF CACHE BOOL "")
set(protobuf_BUILD_PROTOC_BINARIES OFF CACHE BOOL "")
set(protobuf_WITH_ZLIB OFF CACHE BOOL "")
set(protobuf_INSTALL OFF CACHE BOOL "")
add_subdirectory(${PROTOBUF_SOURCE} protobuf EXCLUDE_FROM_ALL SYSTEM)
target_compile_options(libprotobuf-lite PRIVATE -w $<$<BOOL:${EMSCRIPTEN}>:-Os>)

add_library(nlohmann_json INTERFACE)
target_include_directories(nlohmann_json SYSTEM INTERFACE ${JSON_SOURCE}/single_include)

# Only what inflating needs. zlib's own CMakeLists.txt would write into its source folder.
set(zlib_sources adler32.c crc32.c inffast.c inflate.c inftrees.c zutil.c)
list(TRANSFORM zlib_sources PREPEND ${ZLIB_SOURCE}/)
add_library(zlib STATIC ${zlib_sources})
target_include_directories(zlib SYSTEM PUBLIC ${ZLIB_SOURCE})
target_compile_options(zlib PRIVATE -w)
target_compile_definitions(zlib PRIVATE DYNAMIC_CRC_TABLE)

# Only the parser of events, which builds no objects.
set(yaml_sources api.c parser.c reader.c scanner.c)
list(TRANSFORM yaml_sources PREPEND ${YAML_SOURCE}/src/)
add_library(yaml STATIC ${yaml_sources})
target_include_directories(yaml SYSTEM PUBLIC ${YAML_SOURCE}/include)
target_compile_options(yaml PRIVATE -w $<$<BOOL:${EMSCRIPTEN}>:-Oz>)
target_compile_definitions(yaml PRIVATE
  YAML_VERSION_MAJOR=0 YAML_VERSION_MINOR=2 YAML_VERSION_PATCH=5 YAML_VERSION_STRING="0.2.5")

if(NOT EMSCRIPTEN AND NOT FUZZ)
  # It copies zero bytes from a null pointer when it parses an empty packed list.
  target_compile_options(libprotobuf-lite PRIVATE -fno-sanitize=nonnull-attribute)
  set(INSTALL_GTEST OFF CACHE BOOL "")
  add_subdirectory(${GOOGLETEST_SOURCE} googletest EXCLUDE_FROM_ALL SYSTEM)
endif()
