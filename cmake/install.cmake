# The headers and a relocatable CMake package, and CPack's archive of them.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/thrust_like")

install(DIRECTORY thrust_like TYPE INCLUDE FILES_MATCHING PATTERN "*.h")

set_target_properties(thrust_like_headers PROPERTIES EXPORT_NAME headers)
set_target_properties(thrust_like_cpu PROPERTIES EXPORT_NAME cpu)
install(TARGETS thrust_like_headers thrust_like_cpu EXPORT thrust_like-cpu
  INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(TARGETS thrust_like EXPORT thrust_like-cuda)
install(EXPORT thrust_like-cpu NAMESPACE thrust_like:: DESTINATION "${package_dir}")
install(EXPORT thrust_like-cuda NAMESPACE thrust_like:: DESTINATION "${package_dir}")

# Before 1.0 a minor version may break the interface.
write_basic_package_version_file(thrust_like-config-version.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/thrust_like-config.cmake "${PROJECT_BINARY_DIR}/thrust_like-config-version.cmake"
  DESTINATION "${package_dir}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME thrust_like-${PROJECT_VERSION})
  set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(build/|[.]git)")
  include(CPack)
endif()
