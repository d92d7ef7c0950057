rollscale_library(strategies */*.cpp)
target_link_libraries(rollscale_strategies PRIVATE fmt::fmt)
