# Writes OUTPUT, the definition of clhone::embedded_files(), from FILES under ROOT.

set(arrays "")
set(entries "")
set(index 0)
foreach(file IN LISTS FILES)
  file(READ "${ROOT}/${file}" bytes HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  string(APPEND arrays "constexpr char file_${index}[] = {${bytes}0};\n")
  string(APPEND entries "    {\"${file}\", {file_${index}, sizeof(file_${index}) - 1}},\n")
  math(EXPR index "${index} + 1")
endforeach()

file(WRITE "${OUTPUT}" "#include \"src/support/embedded.hpp\"
namespace {
${arrays}constexpr clhone::EmbeddedFile files[] = {
${entries}};
}
std::span<const clhone::EmbeddedFile> clhone::embedded_files() { return files; }
")
