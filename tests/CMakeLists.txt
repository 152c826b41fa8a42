find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)
include(Catch)

option(HXAI_UNIT_PER_FOLDER "Rebuild a folder of tests sooner, and all of them later" OFF)

# Two units of about equal weight compile the library's headers twice, not once for each file.
# The sanitizers' build has one core, so there one unit is sooner still.
add_executable(hxai_tests)
foreach(folder core meter explain prio3 privacy agreement household zone history net parts pilot study command)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  target_sources(hxai_tests PRIVATE ${sources})
  if(HXAI_UNIT_PER_FOLDER)
    set(unit ${folder})
  elseif(HXAI_SANITIZE OR folder MATCHES "net|parts|zone|agreement|privacy|core")
    set(unit parties)
  else()
    set(unit analysis)
  endif()
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${unit})
endforeach()
target_sources(hxai_tests PRIVATE platforms/exchange.cpp)
set_source_files_properties(platforms/exchange.cpp PROPERTIES UNITY_GROUP parties)
set_target_properties(hxai_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_include_directories(hxai_tests PRIVATE .)
target_link_libraries(hxai_tests PRIVATE hxai::pilot hxai::mqtt hxai::pages Catch2::Catch2WithMain rapidcheck)
target_compile_options(hxai_tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_definitions(hxai_tests PRIVATE
  HXAI_COMMAND="$<TARGET_FILE:hxai_command>" HXAI_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(hxai_tests hxai_command)

# What is tagged [slow] repeats the same code over thousands of trials or homes.
if(HXAI_SANITIZE)
  set(only ~[slow])
endif()
catch_discover_tests(hxai_tests TEST_SPEC ~[.]${only} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED")

add_test(NAME "real data" COMMAND
  sh -c [[test -n "$HXAI_DATA_DIR" || exit 77; exec "$0" "$1"]] $<TARGET_FILE:hxai_tests> [data]${only})
set_tests_properties("real data" PROPERTIES SKIP_RETURN_CODE 77)

function(add_example_test example expected)
  add_test(NAME "example ${example}" COMMAND ${CMAKE_COMMAND}
    -DPROGRAM=$<TARGET_FILE:${example}> "-DEXPECTED=${expected}" "-DSCRATCH=${ARGN}"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/project/run_example.cmake)
endfunction()
# Their noise is the system's, so these match values that are ten deviations wide, and no claim.
add_example_test(quickstart "Mean of 500 households.* oven +-?[0-7]?[0-9]?[0-9] .*have data")
add_example_test(split_trust "500 households, epsilon 0.4, split.* oven +-?[0-7]?[0-9]?[0-9] ")
add_example_test(own_parts "Private shares.*local +2 +0\\.0[0-4]")
add_example_test(open_parts "ramp.* rise in emissions.* intensity +0\\..*carbon, and the mechanism truncated")
add_example_test(governance "would answer drivers 17:00-21:00.*Agreed on.*For your eyes only")
add_example_test(live_readings "-0.5 +0.5")
add_example_test(research "car +0\\.[1-9].*calendar.*local +4 +0\\.[01]")
add_example_test(gateway "3 left\nRound 1: [^\n]* 3 left\n[^\n]* 1 left\nRound 3: the query costs 2"
  ${CMAKE_CURRENT_BINARY_DIR}/gateway.sqlite)
add_example_test(network_in_process "Mean of 1 household.*1 household enrolled"
  ${CMAKE_CURRENT_BINARY_DIR}/network_in_process)

add_test(NAME "example own_model"
  COMMAND own_model ${CMAKE_CURRENT_SOURCE_DIR}/stored/models/xgboost3.4-deep/model.ubj)

add_test(NAME "example own_forest"
  COMMAND own_forest ${CMAKE_CURRENT_SOURCE_DIR}/stored/models/peers/scikit-learn/forest.json)

add_test(NAME "example network" COMMAND ${PROJECT_SOURCE_DIR}/examples/network/run)
set_tests_properties("example network" PROPERTIES
  ENVIRONMENT HXAI_COMMAND=$<TARGET_FILE:hxai_command>)

# Each matches the end of a walk-through, and no claim that noise could change.
function(add_walkthrough page expected)
  add_test(NAME "walk-through ${page}" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/project/follow
    ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/docs/walkthroughs/${page}.md "${expected}")
endfunction()

if(NOT HXAI_SANITIZE AND HXAI_INSTALL)
  add_walkthrough(analyst "Mean of 800 households.* = peak .*difference.*0\\.23")
  add_walkthrough(researcher "weekend.*2000 households.*weekend.*2000 households")
  add_walkthrough(gateway "round 2.*draw 1500 W.*4 spent and 2\\.73 left")
endif()

if(NOT HXAI_SANITIZE)
  add_subdirectory(project)
  add_subdirectory(platforms)
  add_subdirectory(benchmarks)
endif()
