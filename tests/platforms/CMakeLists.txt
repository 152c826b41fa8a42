# What a box relies on, in one unit that a cross compiler builds in minutes.
file(GLOB sources CONFIGURE_DEPENDS exchange.cpp
  ../core/*.cpp ../privacy/*.cpp ../agreement/*.cpp ../prio3/*.cpp ../explain/*.cpp
  ../meter/durable.cpp ../meter/recorder.cpp ../net/messages.cpp ../pilot/migration.cpp)
add_executable(platform_tests EXCLUDE_FROM_ALL)
target_link_libraries(platform_tests PRIVATE hxai::hxai hxai::sqlite)

if(CMAKE_CXX_FLAGS MATCHES "-stdlib=libc\\+\\+")
  # Debian builds Abseil, RapidCheck and Catch2's main for libstdc++.
  foreach(source IN LISTS sources)
    file(STRINGS ${source} unlinkable REGEX "property\\.hpp|iana\\.hpp|hxai/pilot/")
    if(unlinkable)
      list(REMOVE_ITEM sources ${source})
    endif()
  endforeach()
  target_compile_definitions(platform_tests PRIVATE CATCH_CONFIG_MAIN)
  target_link_libraries(platform_tests PRIVATE Catch2::Catch2)
else()
  target_link_libraries(platform_tests PRIVATE hxai::timezones Catch2::Catch2WithMain rapidcheck)
endif()

target_sources(platform_tests PRIVATE ${sources})
set_target_properties(platform_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(platform_tests PRIVATE ..)
target_compile_options(platform_tests PRIVATE -O1)
target_compile_definitions(platform_tests PRIVATE HXAI_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
