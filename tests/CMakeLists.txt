find_package(GTest REQUIRED)

# The big headers are most of what a test file costs, so several files share one reading of them.
set(CMAKE_UNITY_BUILD ON)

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

if(ROLLSCALE_SANITIZE)
  add_executable(fuzz fuzz/fuzz.cpp)
  target_link_libraries(fuzz PRIVATE rollscale::testing)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()

# Each group of cluster tests has a process and a control plane of its own. The longest start first.
set(groups Keda.* Traces.* Federation.* Silence.* Survival.* *Releases.*:Standalone.* Autoscaling.*:Pools.* Prometheus/* VictoriaMetrics/*
           BesideTheHpa.*:Outage.* Dashboard* Bounds.*:History.* Chart*:Monitoring.* *Distribution.*:Scope.* Argo*)
set(cost 100)
foreach(filter IN LISTS groups)
  string(REGEX MATCH "[A-Za-z]+" name ${filter})
  add_test(NAME cluster.${name} COMMAND cluster_tests --gtest_filter=${filter})
  math(EXPR cost "${cost} - 1")
  set_tests_properties(cluster.${name} PROPERTIES COST ${cost})
endforeach()
list(JOIN groups : grouped)
# A sanitized binary is not what is shipped, and cannot run in an empty root or under a memory cap.
add_test(NAME cluster.Others COMMAND cluster_tests --gtest_filter=-${grouped}$<$<BOOL:${ROLLSCALE_SANITIZE}>::Shipping.*:Limits.*>)
# Under the sanitizers these take a quarter of an hour in one process.
foreach(shard RANGE 3)
  add_test(NAME unit.RolloutAware.${shard} COMMAND unit_tests --gtest_filter=RolloutAware*)
  set_tests_properties(unit.RolloutAware.${shard} PROPERTIES
    ENVIRONMENT "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}")
endforeach()
add_test(NAME unit.RecordedCases COMMAND unit_tests --gtest_filter=RecordedCases.*)
# A simulated day takes minutes under the sanitizers.
add_test(NAME unit.Others COMMAND unit_tests
  --gtest_filter=-RolloutAware*:RecordedCases.*$<$<BOOL:${ROLLSCALE_SANITIZE}>::Commands.EveryExampleScenarioPlays:TheFirstRelease.*>)
# So does a year in each zone, and the first runs the same code as the rest.
add_test(NAME property COMMAND property_tests
  --gtest_filter=*$<$<BOOL:${ROLLSCALE_SANITIZE}>:-*WallClock/1:*WallClock/2:*WallClock/3:*WallClock/4>)

# It keeps a core busy, so it goes first, beside cluster tests that wait.
set_tests_properties(property PROPERTIES COST 200)

# ctest shows these as skipped, not as passed.
get_directory_property(all_tests TESTS)
set_tests_properties(${all_tests} PROPERTIES SKIP_RETURN_CODE 77)
