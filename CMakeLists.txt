cmake_minimum_required(VERSION 3.25)
project(rollscale VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Keeps the right number of pods behind an Argo Rollout")

option(ROLLSCALE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ROLLSCALE_SANITIZE "The compiler flags turn on sanitizers, so build the fuzzer too" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
find_package(CLI11 REQUIRED)
find_package(prometheus-cpp REQUIRED)

add_compile_options(
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wnon-virtual-dtor
  -Wno-missing-field-initializers
  # The HPA's results depend on how each multiplication rounds.
  -ffp-contract=off
  -ffunction-sections -fdata-sections
  # g++ 12 reports both in correct uses of std::string and std::optional.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
add_compile_definitions(BOOST_ASIO_NO_DEPRECATED)

# A library of the sources in the current folder that match the patterns.
function(rollscale_library name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(rollscale_${name} STATIC ${sources})
  add_library(rollscale::${name} ALIAS rollscale_${name})
  set_target_properties(rollscale_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(rollscale_${name} PUBLIC cxx_std_20)
  target_include_directories(rollscale_${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/rollscale>)
endfunction()

add_subdirectory(strategies)
add_subdirectory(k8sclient)
add_subdirectory(reconciler)
add_subdirectory(simulator)
add_subdirectory(cli)
if(ROLLSCALE_SANITIZE)
  # The tests spend their time in these, and save more of it than the optimiser takes.
  foreach(library strategies k8sclient reconciler simulator)
    target_compile_options(rollscale_${library} PRIVATE -O1)
  endforeach()
endif()
if(ROLLSCALE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/packaging.cmake)
