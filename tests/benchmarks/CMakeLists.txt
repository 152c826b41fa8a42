# They are built only by tests/benchmarks/run, and are never tests: speed depends on the machine.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(benchmark_${name} EXCLUDE_FROM_ALL ${source})
  target_include_directories(benchmark_${name} PRIVATE ..)
  target_link_libraries(benchmark_${name} PRIVATE hxai::pilot hxai::mqtt)
endforeach()
