rollscale_library(cli */*.cpp *_command.cpp find_autoscaler.cpp output.cpp parallel.cpp pin_wish.cpp report_file.cpp
  scenario_file.cpp servers_file.cpp session.cpp telemetry.cpp time_axis.cpp visit.cpp)
target_link_libraries(rollscale_cli
  PUBLIC rollscale::simulator rollscale::transport
  PRIVATE prometheus-cpp::core Boost::url OpenSSL::Crypto Threads::Threads)
target_compile_definitions(rollscale_cli PUBLIC ROLLSCALE_VERSION="${PROJECT_VERSION}")

set(crd ${PROJECT_SOURCE_DIR}/manifests/crds/autoscaler.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${crd} dashboard/dashboard.js)
file(READ ${crd} autoscaler_crd)
file(READ dashboard/dashboard.js dashboard_script)
configure_file(embedded.h.in ${PROJECT_BINARY_DIR}/generated/cli/embedded.h @ONLY)
target_include_directories(rollscale_cli PRIVATE ${PROJECT_BINARY_DIR}/generated)

add_executable(rollscale main.cpp completion.cpp)
target_link_libraries(rollscale PRIVATE rollscale::cli CLI11::CLI11)
target_link_options(rollscale PRIVATE LINKER:--gc-sections)
set_target_properties(rollscale PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
foreach(shell bash zsh fish)
  add_custom_command(TARGET rollscale POST_BUILD COMMAND rollscale completion ${shell} > completion.${shell})
endforeach()
