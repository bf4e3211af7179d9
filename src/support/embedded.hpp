#pragma once

#include <span>
#include <string_view>

namespace clhone {

struct EmbeddedFile {
  std::string_view path;  ///< As in the source tree: "kernels/gemm/tiled.cl".
  std::string_view content;
};

/// The kernels and the shipped tuning results, in order of path. The build generates the definition.
std::span<const EmbeddedFile> embedded_files();

}  // namespace clhone
