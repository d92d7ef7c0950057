include(CMakePackageConfigHelpers)

install(TARGETS rollscale COMPONENT program)
# kubectl runs any kubectl-NAME on PATH as a plugin.
file(CREATE_LINK rollscale ${PROJECT_BINARY_DIR}/kubectl-rollscale SYMBOLIC)
install(PROGRAMS ${PROJECT_BINARY_DIR}/kubectl-rollscale TYPE BIN COMPONENT program)
# It completes a plugin's words by running kubectl_complete-NAME.
install(PROGRAMS cli/kubectl_complete-rollscale TYPE BIN COMPONENT program)
function(install_completion shell folder name)
  install(FILES ${PROJECT_BINARY_DIR}/cli/completion.${shell} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder}
          RENAME ${name} COMPONENT program)
endfunction()
install_completion(bash bash-completion/completions rollscale)
install_completion(zsh zsh/vendor-completions _rollscale)
install_completion(fish fish/vendor_completions.d rollscale.fish)
install(DIRECTORY manifests examples DESTINATION ${CMAKE_INSTALL_DATADIR}/rollscale COMPONENT program)
install(DIRECTORY docs TYPE DOC COMPONENT program)
install(FILES README.md LICENSE TYPE DOC COMPONENT program)

set(libraries strategies k8sclient transport reconciler simulator)
if(ROLLSCALE_TESTS)
  list(APPEND libraries harness)
endif()
list(TRANSFORM libraries PREPEND rollscale_)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rollscale)
install(TARGETS ${libraries} EXPORT rollscale COMPONENT libraries)
install(DIRECTORY strategies k8sclient reconciler simulator DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/rollscale
        COMPONENT libraries FILES_MATCHING PATTERN *.h)
install(EXPORT rollscale NAMESPACE rollscale:: FILE targets.cmake DESTINATION ${package_folder} COMPONENT libraries)
write_basic_package_version_file(rollscale-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/rollscale-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/rollscale-config-version.cmake
        DESTINATION ${package_folder} COMPONENT libraries)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The rollscale authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL program)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME rollscale)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
include(CPack)
