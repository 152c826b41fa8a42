# A user's project, of which tests/benchmarks/compile/run times one source at a time.
cmake_minimum_required(VERSION 3.21)
project(compile_times LANGUAGES CXX)
add_subdirectory(../../.. hxai)

add_executable(ten_lines ten_lines.cpp)
target_link_libraries(ten_lines PRIVATE hxai::core)

add_executable(basics ../../../examples/quickstart.cpp)
target_link_libraries(basics PRIVATE hxai::hxai)

add_executable(everything ../../../examples/quickstart.cpp)
target_link_libraries(everything PRIVATE hxai::hxai)
target_compile_options(everything PRIVATE -includehxai/hxai.hpp)

add_executable(precompiled ../../../examples/quickstart.cpp)
target_link_libraries(precompiled PRIVATE hxai::precompiled)
