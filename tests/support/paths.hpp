#pragma once

#include <filesystem>

// Found from the running program, so that the build folder may be copied elsewhere.
namespace clhone::test {

inline std::filesystem::path this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }
inline std::filesystem::path build_folder() { return this_program().parent_path().parent_path().parent_path(); }
/// The target `clhone_cli`, which a test program that runs it names in `add_dependencies`.
inline std::filesystem::path clhone_path() { return build_folder() / "bin/clhone"; }
inline std::filesystem::path layer_path() { return build_folder() / "tests/lib/libclhone_test_layer.so"; }

}  // namespace clhone::test
