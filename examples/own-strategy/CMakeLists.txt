cmake_minimum_required(VERSION 3.25)
project(own_strategy CXX)

find_package(rollscale REQUIRED)
add_executable(check_strategy check_strategy.cpp)
target_link_libraries(check_strategy PRIVATE rollscale::harness)
