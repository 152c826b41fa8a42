add_test(NAME "includes respect the trust boundary" COMMAND ${CMAKE_COMMAND}
  -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/include_rule.cmake)
add_test(NAME "links in the docs lead somewhere" COMMAND ${CMAKE_COMMAND}
  -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/docs_links.cmake)
add_test(NAME "code in the docs is compiled" COMMAND ${CMAKE_COMMAND}
  -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/docs_code.cmake)

function(add_float_test name)
  add_test(NAME ${name} COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -x c++ ${ARGN}
    -I${PROJECT_SOURCE_DIR}/include -include hxai/core/error.hpp /dev/null)
endfunction()
add_float_test("fast math is refused" -ffast-math)
set_tests_properties("fast math is refused" PROPERTIES
  PASS_REGULAR_EXPRESSION "add -fno-finite-math-only")
add_float_test("fast math that keeps NaN compiles" -ffast-math -fno-finite-math-only)

add_executable(wrong_finish EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/wrong_finish.cpp)
file(CONFIGURE OUTPUT wrong_finish.cpp CONTENT
  "#include <hxai/zone/zonal_aggregator.hpp>\nvoid use(hxai::ZonalAggregator& zone) { zone.finish(); }\n")
target_link_libraries(wrong_finish PRIVATE hxai::core)
add_test(NAME "a wrong finish says what it needs"
  COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target wrong_finish)
set_tests_properties("a wrong finish says what it needs" PROPERTIES
  PASS_REGULAR_EXPRESSION "write std::move")

# Nearly all of clang-tidy's time goes into the headers of each unit, so .ci/run gives it two units
# that hold every header and source between them. They are never built.
function(lint_unit name first)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  set(text "${first}")
  foreach(source IN LISTS sources)
    string(MD5 unique ${source})
    string(APPEND text
      "#define main main_${unique} // NOLINT\n#define LLVMFuzzerTestOneInput fuzz_${unique} // NOLINT\n"
      "#include \"${source}\"\n#undef main\n#undef LLVMFuzzerTestOneInput\n")
  endforeach()
  file(CONFIGURE OUTPUT lint/${name}.cpp CONTENT "${text}")
  target_sources(lint PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/lint/${name}.cpp)
endfunction()

add_library(lint OBJECT EXCLUDE_FROM_ALL)
foreach(property COMPILE_DEFINITIONS INCLUDE_DIRECTORIES)
  set_property(TARGET lint PROPERTY ${property}
    $<TARGET_PROPERTY:hxai_tests,${property}> $<TARGET_PROPERTY:hxai_command,${property}>)
endforeach()
target_link_libraries(lint PRIVATE hxai::pilot hxai::mqtt hxai::pages)
target_compile_options(lint PRIVATE -Wno-return-type)  # a renamed main may end without a return
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
  ${PROJECT_SOURCE_DIR}/include/*.hpp)
list(JOIN headers ">\n#include <" all)
lint_unit(examples "#include <${all}>\n" ${PROJECT_SOURCE_DIR}/examples/*.cpp)
lint_unit(tests "" ${PROJECT_SOURCE_DIR}/tests/*.cpp)
