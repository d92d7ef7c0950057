rollscale_library(simulator server/*.cpp world/*.cpp scenario/*.cpp)
target_link_libraries(rollscale_simulator PUBLIC rollscale::reconciler PRIVATE Boost::url)

if(ROLLSCALE_TESTS)
  find_package(rapidcheck REQUIRED)
  rollscale_library(harness harness/*.cpp)
  target_link_libraries(rollscale_harness PUBLIC rollscale::simulator rapidcheck)
endif()
