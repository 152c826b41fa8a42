find_package(CLI11 REQUIRED)

foreach(example quickstart split_trust own_parts open_parts research governance)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE hxai::hxai)
endforeach()

foreach(example own_model own_forest live_readings)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE hxai::core)
endforeach()

add_executable(gateway gateway.cpp)
target_link_libraries(gateway PRIVATE hxai::hxai hxai::sqlite)

add_executable(network_in_process network_in_process.cpp)
target_link_libraries(network_in_process PRIVATE hxai::sqlite)

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.cpp cli/network/*.cpp)
add_executable(hxai_command ${command_sources})
target_link_libraries(hxai_command PRIVATE hxai::pilot hxai::mqtt hxai::pages CLI11::CLI11)
target_compile_definitions(hxai_command PRIVATE HXAI_VERSION="${PROJECT_VERSION}")
# Two units of about equal weight compile the library's headers twice, not once for each subcommand.
set_target_properties(hxai_command PROPERTIES OUTPUT_NAME hxai UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${command_sources} PROPERTIES UNITY_GROUP parties)
list(FILTER command_sources INCLUDE REGEX "/(explain|history|household|init|meter|paper|plan|study)\\.cpp$")
set_source_files_properties(${command_sources} PROPERTIES UNITY_GROUP analysis)
if(HXAI_INSTALL)
  install(TARGETS hxai_command OPTIONAL)
endif()
