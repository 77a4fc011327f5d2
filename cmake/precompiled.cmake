# CMake would also name the header itself, by a path that ccache does not make relative.
set(CMAKE_CXX_COMPILE_OPTIONS_USE_PCH -Xclang -include-pch -Xclang <PCH_FILE>)

# Parses once the libraries' headers that most files include. Further arguments are further headers.
# None of our own is among them, so that an edit compiles only the folders that it concerns.
function(precompile_library_headers target)
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    return()
  endif()
  set(headers algorithm array bit charconv cmath deque functional map memory numeric optional set
      span stdexcept string tuple unordered_map vector nlohmann/json_fwd.hpp
      google/protobuf/extension_set.h google/protobuf/generated_message_util.h
      google/protobuf/map_field_lite.h ${ARGN})
  list(TRANSFORM headers REPLACE ".+" "<\\0>")
  target_precompile_headers(${target} PRIVATE ${headers})
  # The result holds the clone's path. ccache hashes this in its place, so clones still share objects.
  file(CONFIGURE OUTPUT CMakeFiles/${target}.dir/cmake_pch.hxx.pch.sum CONTENT "${headers}")
endfunction()
