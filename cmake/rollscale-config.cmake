include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
# Only rollscale::harness needs it.
find_package(rapidcheck QUIET)
include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
