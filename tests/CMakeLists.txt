find_package(GTest REQUIRED)

rollscale_library(testing support/*.cpp)
target_link_libraries(rollscale_testing PUBLIC rollscale::cli GTest::gtest GTest::gmock PRIVATE OpenSSL::SSL)
target_compile_definitions(rollscale_testing PRIVATE
  ROLLSCALE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" ROLLSCALE_BINARY_DIR="${PROJECT_BINARY_DIR}")

function(rollscale_test_program name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE rollscale::testing ${ARGN})
  # Assertions are slow to optimise, and gain nothing from it.
  target_compile_options(${name}_tests PRIVATE -O0)
  add_dependencies(${name}_tests rollscale)
endfunction()

rollscale_test_program(property rollscale::harness GTest::gtest_main)
rollscale_test_program(cluster)
rollscale_test_program(benchmark CLI11::CLI11)
rollscale_test_program(unit GTest::gtest_main)
