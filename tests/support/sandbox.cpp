#include "tests/support/sandbox.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

#include "tests/support/paths.hpp"

namespace clhone::test {
namespace {

void assign_variable(const std::string& name, const std::optional<std::string>& value) {
  if (value) {
    setenv(name.c_str(), value->c_str(), 1);
  } else {
    unsetenv(name.c_str());
  }
}

std::filesystem::path make_temporary_folder() {
  std::string name = std::filesystem::temp_directory_path() / "clhone-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  return std::filesystem::canonical(name);
}

}  // namespace

std::string content_of(const std::filesystem::path& file) {
  std::ostringstream content;
  content << std::ifstream(file, std::ios::binary).rdbuf();
  return content.str();
}

Sandbox::Sandbox() : folder_(make_temporary_folder()) {
  std::filesystem::current_path(folder_);
  std::filesystem::create_directory(path("home"));
  set_environment("HOME", path("home"));
  set_environment("XDG_DATA_HOME", path("data"));
  set_environment("XDG_DATA_DIRS", path("machine"));
  set_environment("XDG_CACHE_HOME", path("cache"));
  set_environment("POCL_CACHE_DIR", build_folder() / "tests/pocl-cache");
  set_environment("CLHONE_SHIPPED", "0");
  for (const char* name : {"CLHONE_DB", "CLHONE_LOG", "CLHONE_MAX_LAUNCH", "CLHONE_RECORD"}) {
    set_environment(name, std::nullopt);
  }
}

Sandbox::~Sandbox() {
  namespace fs = std::filesystem;
  for (const auto& [name, value] : former_environment_) assign_variable(name, value);
  std::error_code ignored;
  fs::current_path(former_working_folder_, ignored);
  // A test may have made folders read-only.
  for (const auto& entry : fs::recursive_directory_iterator(folder_, ignored)) {
    if (fs::is_directory(entry.symlink_status(ignored))) fs::permissions(entry, fs::perms::owner_all, ignored);
  }
  fs::remove_all(folder_, ignored);
}

std::filesystem::path Sandbox::write(std::string_view name, std::string_view content) const {
  std::filesystem::path file = path(name);
  std::filesystem::create_directories(file.parent_path());
  EXPECT_TRUE(std::ofstream(file, std::ios::binary) << content << std::flush) << "cannot write " << file;
  return file;
}

void Sandbox::set_environment(const std::string& name, const std::optional<std::string>& value) {
  const char* former = std::getenv(name.c_str());
  former_environment_.try_emplace(name, former != nullptr ? std::optional<std::string>(former) : std::nullopt);
  assign_variable(name, value);
}

void Sandbox::use_layer() {
  set_environment("OPENCL_LAYERS", layer_path());
  set_environment("LAYER_LOG", layer_log());
}

}  // namespace clhone::test
