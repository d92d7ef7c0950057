rollscale_library(k8sclient *.cpp api/*.cpp auth/*.cpp cache/*.cpp manifests/*.cpp objects/*.cpp)
target_link_libraries(rollscale_k8sclient
  PUBLIC Boost::json fmt::fmt
  PRIVATE Boost::url OpenSSL::Crypto PkgConfig::yaml spdlog::spdlog)

rollscale_library(transport transport/*.cpp)
target_link_libraries(rollscale_transport PUBLIC rollscale::k8sclient PRIVATE OpenSSL::SSL Threads::Threads)
# In a unity build, g++ takes each source file for a header.
target_compile_options(rollscale_transport PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
