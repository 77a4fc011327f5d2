file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cc)

# Without FUZZ nothing builds this, but clang-tidy gets its compile commands.
add_executable(fuzzer EXCLUDE_FROM_ALL ${fuzz_sources})
target_compile_options(fuzzer PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
target_link_libraries(fuzzer PRIVATE loupe)
set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT FUZZ)
  return()
endif()

# Left out are the checks of pointers that ASan repeats, which double the time to compile.
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
    -fno-sanitize=vptr,null,object-size,function)
target_compile_options(loupe PUBLIC ${sanitizers} -D_GLIBCXX_ASSERTIONS)
target_link_options(fuzzer PRIVATE ${sanitizers} -fsanitize=fuzzer -fuse-ld=lld)

# Checksums and the JSON of replies would take most of the time, and do not guide the search.
target_compile_options(loupe PRIVATE -fsanitize=fuzzer-no-link)
get_target_property(unguided loupe SOURCES)
list(FILTER unguided INCLUDE REGEX "/(json|codec|crc32c)\\.cc$")
set_source_files_properties(${unguided} TARGET_DIRECTORY loupe PROPERTIES
                            COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link SKIP_PRECOMPILE_HEADERS ON)

target_precompile_headers(loupe PRIVATE <algorithm> <cmath> <functional> <map> <memory> <optional>
    <set> <span> <string> <unordered_map> <unordered_set> <variant> <vector>
    <google/protobuf/map_field_lite.h> <google/protobuf/repeated_field.h>)
target_compile_options(loupe PRIVATE -fpch-instantiate-templates)

# The targets and the mutator are not under test.
set_source_files_properties(${fuzz_sources} PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
