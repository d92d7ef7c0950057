rollscale_library(reconciler *.cpp */*.cpp)
target_link_libraries(rollscale_reconciler PUBLIC rollscale::strategies rollscale::k8sclient PRIVATE ZLIB::ZLIB)
