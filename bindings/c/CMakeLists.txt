# Builds the C library with cargo, and installs it as the CMake package `pcg`.
cmake_minimum_required(VERSION 3.20)

file(STRINGS ../../Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(pcg VERSION ${version} LANGUAGES C)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

find_program(CARGO cargo REQUIRED)
set(PCG_PROFILE release CACHE STRING "The cargo profile")
set(PCG_FEATURES "gpu,io" CACHE STRING "Any of gpu and io, with commas between them")
execute_process(
  COMMAND ${CARGO} metadata --no-deps --format-version=1
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE metadata COMMAND_ERROR_IS_FATAL ANY)
string(JSON built GET "${metadata}" target_directory)
string(REGEX REPLACE "^dev$" debug folder ${PCG_PROFILE})
file(TO_CMAKE_PATH "${built}/${folder}" built)

set(shared ${CMAKE_SHARED_LIBRARY_PREFIX}pcg_c${CMAKE_SHARED_LIBRARY_SUFFIX})
set(static ${CMAKE_STATIC_LIBRARY_PREFIX}pcg_c${CMAKE_STATIC_LIBRARY_SUFFIX})
set(shared_folder ${CMAKE_INSTALL_LIBDIR})
if(WIN32)
  set(shared pcg_c.dll)
  set(shared_folder ${CMAKE_INSTALL_BINDIR})
  set(import ${CMAKE_STATIC_LIBRARY_PREFIX}pcg_c.dll${CMAKE_STATIC_LIBRARY_SUFFIX})
  install(FILES "${built}/${import}" TYPE LIB)
endif()

# The compiler says which of the system's libraries the static one needs.
add_custom_target(pcg ALL
  COMMAND ${CARGO} rustc --locked --profile ${PCG_PROFILE} --no-default-features --features=${PCG_FEATURES}
          -- "--print=native-static-libs=${built}/pcg-system-libraries.txt"
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} USES_TERMINAL VERBATIM)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/pcg)
configure_package_config_file(cmake/pcgConfig.cmake.in pcgConfig.cmake INSTALL_DESTINATION ${package}
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_folder)
write_basic_package_version_file(pcgConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES include/pcg.h TYPE INCLUDE)
install(FILES "${built}/${static}" TYPE LIB)
install(PROGRAMS "${built}/${shared}" DESTINATION ${shared_folder})
install(DIRECTORY csharp DESTINATION ${CMAKE_INSTALL_DATADIR}/pcg)
install(FILES ${PROJECT_BINARY_DIR}/pcgConfig.cmake ${PROJECT_BINARY_DIR}/pcgConfigVersion.cmake
  "${built}/pcg-system-libraries.txt" DESTINATION ${package})
