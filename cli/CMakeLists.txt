rollscale_library(cli */*.cpp session.cpp output.cpp telemetry.cpp *_command.cpp)
target_link_libraries(rollscale_cli
  PUBLIC rollscale::simulator rollscale::transport
  PRIVATE prometheus-cpp::core Boost::url OpenSSL::Crypto)
target_compile_definitions(rollscale_cli PUBLIC ROLLSCALE_VERSION="${PROJECT_VERSION}")

add_executable(rollscale main.cpp)
target_link_libraries(rollscale PRIVATE rollscale::cli CLI11::CLI11)
target_link_options(rollscale PRIVATE LINKER:--gc-sections)
set_target_properties(rollscale PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
