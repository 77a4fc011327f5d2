file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cc)

# Without FUZZ the same targets make a program that replays their seeds.
if(FUZZ)
  set(program fuzzer)
  list(FILTER fuzz_sources EXCLUDE REGEX "/replay\\.cc$")
else()
  set(program replay)
endif()
add_executable(${program} ${fuzz_sources})
compile_by_folder(${program})
target_compile_options(${program} PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
target_link_libraries(${program} PRIVATE loupe)
set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT FUZZ)
  return()
endif()

# Left out are the checks of pointers that ASan repeats, which double the time to compile. The
# targets and the mutator are not under test.
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
    -fno-sanitize=vptr,null,object-size,function)
target_link_options(fuzzer PRIVATE ${sanitizers} -fsanitize=fuzzer -fuse-ld=lld)

# Checksums and the JSON of replies would take most of the time, and do not guide the search.
set(unguided ${CMAKE_CURRENT_BINARY_DIR}/unguided.txt)
file(WRITE ${unguided} "src:*-rpc_cxx.cxx\nfun:*Crc32c*\n")
foreach(part loupe_hot loupe_cold)
  target_compile_definitions(${part} PUBLIC _GLIBCXX_ASSERTIONS)
  target_compile_options(${part} PRIVATE ${sanitizers} -fsanitize=fuzzer-no-link
                         -fsanitize-coverage-ignorelist=${unguided})
endforeach()
