# Makes `cpack` build one .deb with the command, the libraries and their headers.

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The clhone developers")
set(CPACK_PACKAGE_DESCRIPTION "clhone tunes OpenCL kernels once per machine, keeps the winners in SQLite,
and hands them to applications through a small runtime library.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# What the binaries link becomes Depends. A driver is loaded at run time, and a vendor's may come from no package.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, ocl-icd-opencl-dev | opencl-dev")

include(CPack)
