cmake_minimum_required(VERSION 3.21)
project(hxai VERSION 0.2.0 LANGUAGES CXX
  DESCRIPTION "Differentially private explanations of a zone's electricity demand")

option(HXAI_BUILD_EXAMPLES "Build the examples and the hxai command" ${PROJECT_IS_TOP_LEVEL})
option(HXAI_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(HXAI_INSTALL "Install the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})

include(cmake/hxaiTargets.cmake)
hxai_define_targets("${PROJECT_SOURCE_DIR}/include")
if(NOT TARGET hxai::core)
  message(FATAL_ERROR "HXAI cannot find: ${hxai_core_MISSING}")
elseif(NOT TARGET hxai::hxai)
  message(WARNING "There is only hxai::core, as hxai::hxai needs: ${hxai_hxai_MISSING}")
endif()

if(HXAI_INSTALL)
  include(cmake/Install.cmake)
endif()

if(HXAI_BUILD_EXAMPLES OR HXAI_BUILD_TESTS)
  if(NOT TARGET hxai::pilot OR NOT TARGET hxai::mqtt OR NOT TARGET hxai::pages)
    set(missing ${hxai_pilot_MISSING} ${hxai_mqtt_MISSING} ${hxai_pages_MISSING})
    list(REMOVE_DUPLICATES missing)
    message(FATAL_ERROR "The examples and tests need: ${missing}. "
      "For the library alone, pass -DHXAI_BUILD_EXAMPLES=OFF -DHXAI_BUILD_TESTS=OFF.")
  endif()
  include(cmake/Development.cmake)
  add_subdirectory(examples)
endif()

if(HXAI_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
