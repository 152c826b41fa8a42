# Settings for our own examples and tests. They never reach a consumer.

option(HXAI_WARNINGS_AS_ERRORS "Fail on a compiler warning" OFF)
option(HXAI_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT HXAI_SANITIZE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow
  -Wold-style-cast $<$<BOOL:${HXAI_WARNINGS_AS_ERRORS}>:-Werror>)

if(HXAI_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -Og -g1 -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
endif()
