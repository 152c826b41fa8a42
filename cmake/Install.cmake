include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/hxai")
configure_package_config_file(cmake/hxaiConfig.cmake.in hxaiConfig.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(hxaiConfigVersion.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/hxai TYPE INCLUDE)
install(FILES cmake/hxaiTargets.cmake "${PROJECT_BINARY_DIR}/hxaiConfig.cmake"
  "${PROJECT_BINARY_DIR}/hxaiConfigVersion.cmake" DESTINATION "${package_dir}")
install(FILES LICENSE TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
