rollscale_library(simulator server/*.cpp world/*.cpp scenario/*.cpp)
target_link_libraries(rollscale_simulator PUBLIC rollscale::reconciler PRIVATE Boost::url csv)
find_path(DATE_INCLUDE_DIR date/date.h REQUIRED)
target_include_directories(rollscale_simulator SYSTEM PRIVATE ${DATE_INCLUDE_DIR})
# Through the standard library's locales, it reads every time as before noon.
set_source_files_properties(scenario/dates.cpp PROPERTIES COMPILE_DEFINITIONS ONLY_C_LOCALE=1)

if(ROLLSCALE_TESTS)
  find_package(rapidcheck REQUIRED)
  rollscale_library(harness harness/*.cpp)
  target_link_libraries(rollscale_harness PUBLIC rollscale::simulator rapidcheck)
endif()
