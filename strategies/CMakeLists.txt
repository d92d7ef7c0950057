rollscale_library(strategies */*.cpp)
target_link_libraries(rollscale_strategies PUBLIC cctz Boost::headers PRIVATE fmt::fmt)
# g++ 12 reports it in every move of a small_vector.
target_compile_options(rollscale_strategies PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread>)
