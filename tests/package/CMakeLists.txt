# A user's project. HOW is package, fetch or subdirectory.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(HOW STREQUAL "package")
  find_package(hxai 0.1 REQUIRED)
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

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE hxai::hxai)
add_executable(operator operator.cpp)
target_link_libraries(operator PRIVATE hxai::core)
