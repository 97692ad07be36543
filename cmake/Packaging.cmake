# What is installed beside the program and the library, and the packages that CPack makes of it all.
include(GNUInstallDirs)
install(DIRECTORY inputs DESTINATION ${CMAKE_INSTALL_DATADIR}/whorl USE_SOURCE_PERMISSIONS)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE NOTICE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/whorl)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/whorl)

set(CPACK_PACKAGE_NAME whorl)
set(CPACK_PACKAGE_VENDOR "The Whorl project")
set(CPACK_PACKAGE_CONTACT "The Whorl project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Pseudo-spectral diffusion and turbulence")
set(CPACK_PACKAGE_DESCRIPTION "A solver that runs from YAML decks, and its distributed FFT library.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS mpi-default-bin)
# A program needs the first three to link Whorl::fftcore, and all to link Whorl::simulation.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS mpi-default-dev libfftw3-dev libhwy-dev
  libhdf5-mpi-dev libfmt-dev libyaml-cpp-dev libpng-dev libfreetype-dev libsleef-dev)
include(CPack)
