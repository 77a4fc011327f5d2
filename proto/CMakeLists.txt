file(GLOB definitions CONFIGURE_DEPENDS *.proto)
foreach(definition ${definitions})
  get_filename_component(name ${definition} NAME_WE)
  list(APPEND generated ${CMAKE_CURRENT_BINARY_DIR}/${name}.pb.cc ${CMAKE_CURRENT_BINARY_DIR}/${name}.pb.h)
endforeach()

add_custom_command(
  OUTPUT ${generated}
  COMMAND ${PROTOC} -I ${PROJECT_SOURCE_DIR} --cpp_out=lite:${PROJECT_BINARY_DIR} ${definitions}
  DEPENDS ${definitions}
  COMMENT "Generating protobuf-lite classes")

add_library(messages STATIC ${generated})
target_include_directories(messages SYSTEM PUBLIC ${PROJECT_BINARY_DIR})
set_target_properties(messages PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(messages PUBLIC protobuf::libprotobuf-lite)
if(EMSCRIPTEN)
  # Frequent records are scanned by hand, so these classes are tuned for size.
  target_compile_options(messages PRIVATE -Oz)
endif()
