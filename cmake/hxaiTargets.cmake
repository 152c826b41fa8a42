# Defines each hxai:: target whose dependencies are on this machine. The source tree and the
# installed package both use it, so neither depends on what the other machine had.

# For a target that cannot be defined, sets hxai_<name>_MISSING in the caller's scope.
macro(_hxai_target name)
  set(_hxai_missing "")
  foreach(_hxai_needed ${ARGN})
    if(TARGET ${_hxai_needed})
      continue()
    elseif(_hxai_needed MATCHES "^hxai::(.*)")
      list(APPEND _hxai_missing ${hxai_${CMAKE_MATCH_1}_MISSING})
    else()
      string(REGEX REPLACE "^PkgConfig::hxai_(.*)" "\\1 (through pkg-config)" _hxai_needed
        ${_hxai_needed})
      string(REGEX REPLACE "::.*" "" _hxai_needed "${_hxai_needed}")
      list(APPEND _hxai_missing "${_hxai_needed}")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES _hxai_missing)
  set(hxai_${name}_MISSING "${_hxai_missing}")

  if(NOT _hxai_missing AND NOT TARGET hxai::${name})
    if(CMAKE_FIND_PACKAGE_NAME STREQUAL "hxai")
      set(_hxai_real hxai::${name})
      add_library(${_hxai_real} INTERFACE IMPORTED)
    else()
      set(_hxai_real hxai_${name})
      add_library(${_hxai_real} INTERFACE)
      add_library(hxai::${name} ALIAS ${_hxai_real})
    endif()
    target_link_libraries(${_hxai_real} INTERFACE ${ARGN})
    target_include_directories(${_hxai_real} INTERFACE "${_hxai_headers}")
    target_compile_features(${_hxai_real} INTERFACE cxx_std_20)
    if(CMAKE_SIZEOF_VOID_P EQUAL 4)  # or fstat fails on a file with a large inode number
      target_compile_definitions(${_hxai_real} INTERFACE _FILE_OFFSET_BITS=64)
    endif()
  endif()
endmacro()

macro(hxai_define_targets headers)
  set(_hxai_headers "${headers}")
  find_package(Threads QUIET)
  if(NOT TARGET nlohmann_json::nlohmann_json)
    find_package(nlohmann_json QUIET)
  endif()
  if(NOT TARGET Eigen3::Eigen)
    # No version range takes both Eigen 3.4.0 and Eigen 5.
    find_package(Eigen3 QUIET NO_MODULE)
    if(Eigen3_FOUND AND Eigen3_VERSION VERSION_LESS 3.4)
      message(FATAL_ERROR "HXAI needs Eigen 3.4 or later, not ${Eigen3_VERSION}")
    endif()
  endif()
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(hxai_libsodium QUIET IMPORTED_TARGET libsodium)
    # Debian's CMake package for XGBoost is a fatal error without the xgboost program.
    pkg_check_modules(hxai_xgboost QUIET IMPORTED_TARGET xgboost)
    pkg_check_modules(hxai_libmosquitto QUIET IMPORTED_TARGET libmosquitto)
  endif()
  find_package(SQLite3 QUIET)
  if(NOT TARGET absl::time)
    find_package(absl QUIET)
  endif()
  if(NOT TARGET fmt::fmt)
    find_package(fmt QUIET)
  endif()
  find_package(Iconv QUIET)  # part of the C library on Linux, but not on macOS

  _hxai_target(core
    Eigen3::Eigen nlohmann_json::nlohmann_json PkgConfig::hxai_libsodium Threads::Threads
    Iconv::Iconv)
  _hxai_target(hxai hxai::core PkgConfig::hxai_xgboost)
  _hxai_target(sqlite hxai::core SQLite::SQLite3)
  _hxai_target(timezones hxai::core absl::time)
  _hxai_target(pages hxai::core fmt::fmt)
  _hxai_target(pilot hxai::hxai hxai::sqlite hxai::timezones)
  _hxai_target(mqtt hxai::sqlite PkgConfig::hxai_libmosquitto)

  # Built by the project that links it, and so with that project's compiler and flags.
  if(TARGET hxai::hxai AND NOT TARGET hxai::precompiled)
    file(CONFIGURE OUTPUT hxai_precompiled.cpp CONTENT "#include <hxai/precompiled.hpp>\n")
    add_library(hxai_precompiled STATIC EXCLUDE_FROM_ALL
      "${CMAKE_CURRENT_BINARY_DIR}/hxai_precompiled.cpp")
    add_library(hxai::precompiled ALIAS hxai_precompiled)
    set_target_properties(hxai_precompiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_link_libraries(hxai_precompiled PUBLIC hxai::hxai)
    target_compile_definitions(hxai_precompiled PRIVATE HXAI_PRECOMPILING INTERFACE HXAI_PRECOMPILED)
    target_precompile_headers(hxai_precompiled
      INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${_hxai_headers}/hxai/precompiled.hpp>")
  endif()
endmacro()
