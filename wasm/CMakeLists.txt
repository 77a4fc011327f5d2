file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
set(test_sources ${sources})
list(FILTER test_sources INCLUDE REGEX "_test\\.cc$|/wasm/testing/[^/]*$")
list(REMOVE_ITEM sources ${test_sources} ${CMAKE_CURRENT_SOURCE_DIR}/bindings.cc)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

# The page waits for the module, so only code that runs once per record, point or element is
# compiled for speed. Such a file is named NAME.hot.cc.
set(hot_sources ${sources})
list(FILTER hot_sources INCLUDE REGEX "\\.hot\\.cc$")
list(REMOVE_ITEM sources ${hot_sources})

# Objects, because the linker would leave out of an archive the files that register queries.
add_library(loupe_hot OBJECT ${hot_sources})
add_library(loupe_cold OBJECT ${sources})
foreach(part loupe_hot loupe_cold)
  target_include_directories(${part} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${part} PUBLIC messages nlohmann_json yaml zlib)
  compile_by_folder(${part})
  precompile_library_headers(${part})
endforeach()

# Of an inline function that both parts use, the linker keeps the first copy: the fast one.
add_library(loupe INTERFACE)
target_sources(loupe INTERFACE $<TARGET_OBJECTS:loupe_hot> $<TARGET_OBJECTS:loupe_cold>)
target_link_libraries(loupe INTERFACE loupe_hot loupe_cold)

if(EMSCRIPTEN)
  target_compile_options(loupe_cold PRIVATE -Oz)
  add_executable(core bindings.cc)
  target_link_libraries(core PRIVATE loupe embind)
  set_target_properties(core PROPERTIES SUFFIX .mjs RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_options(core PRIVATE
    --no-entry -Wno-version-check
    -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=worker -sINCOMING_MODULE_JS_API=instantiateWasm
    -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=1MB -sFILESYSTEM=0
    -sDYNAMIC_EXECUTION=0 -sEMBIND_AOT "SHELL:--emit-tsd core.d.mts")
  # Below the data, a stack that overflows traps. Emscripten would put it above, to overwrite that.
  target_link_options(core PRIVATE -Wl,--stack-first)
  if(QUICK_LINK)
    target_link_options(core PRIVATE -O1 --profiling-funcs)
  else()
    # Copies of one template then lie together, which takes 7% off the gzipped module. The map keeps
    # the names until that pass has run, and no longer. Its "no output file" warning is harmless.
    set(passes reorder-functions-by-name)
    # Browsers use optimised code only from a function's next call on. Binaryen would merge a busy
    # function into its only caller, which may be called once, and so run unoptimised to its end.
    string(APPEND passes ,--one-caller-inline-max-function-size=60)
    target_link_options(core PRIVATE --emit-symbol-map -sBINARYEN_EXTRA_PASSES=${passes})
  endif()
  add_custom_command(TARGET core POST_BUILD
    COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/scripts/write-api-types.mjs ${PROJECT_BINARY_DIR})
elseif(NOT FUZZ)
  add_executable(unit_tests ${test_sources})
  compile_by_folder(unit_tests)
  precompile_library_headers(unit_tests gmock/gmock.h gtest/gtest.h)
  target_link_libraries(unit_tests PRIVATE loupe GTest::gmock_main)
  set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
