# A user's project. HOW is package, fetch or subdirectory.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(HOW STREQUAL "package")
  find_package(hxai 0.1 REQUIRED)  # as programs for the first release ask
elseif(HOW STREQUAL "fetch")
  include(FetchContent)
  FetchContent_Declare(hxai GIT_REPOSITORY file://${SOURCE} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(hxai)
else()
  add_subdirectory(${SOURCE} hxai)
endif()

if(TARGET hxai::sqlite OR TARGET hxai::timezones OR TARGET quickstart OR TARGET hxai_tests)
  message(FATAL_ERROR "The consumer got targets that it should not have")
endif()

add_executable(first_program ${SOURCE}/examples/quickstart.cpp)
target_link_libraries(first_program PRIVATE hxai::hxai)
add_executable(operator operator.cpp)
target_link_libraries(operator PRIVATE hxai::core)
add_executable(precompiled_quickstart ${SOURCE}/examples/quickstart.cpp)
target_link_libraries(precompiled_quickstart PRIVATE hxai::precompiled)
add_executable(precompiled_parts ${SOURCE}/examples/open_parts.cpp)
target_link_libraries(precompiled_parts PRIVATE hxai::precompiled)
