# Read by find_package(clhone). Provides the target clhone::clhone.

include(CMakeFindDependencyMacro)
find_dependency(OpenCL)

include(${CMAKE_CURRENT_LIST_DIR}/clhoneTargets.cmake)
