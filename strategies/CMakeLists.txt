rollscale_library(strategies */*.cpp)
target_link_libraries(rollscale_strategies PUBLIC cctz PRIVATE fmt::fmt)
