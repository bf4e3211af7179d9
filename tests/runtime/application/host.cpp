// Usage: runtime_test_host PLUGIN DEVICE_NAME CONTEXTS CALLS tidy|untidy
// Exits with 0 where every result is right. A tidy run releases everything and unloads the plugin, and with it clhone.

#include <dlfcn.h>

#include <cstdio>
#include <string>

namespace {

int complain(const char* message) {
  std::fprintf(stderr, "%s\n", message);
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 6) return complain("wrong number of arguments");
  // The OpenCL loader is not made to be unloaded.
  if (dlopen("libOpenCL.so.1", RTLD_NOW) == nullptr) return complain(dlerror());
  void* plugin = dlopen(argv[1], RTLD_NOW);
  if (plugin == nullptr) return complain(dlerror());
  const auto multiply = reinterpret_cast<bool (*)(const char*, int, bool)>(dlsym(plugin, "multiply"));
  const bool tidy = std::string(argv[5]) == "tidy";
  for (int contexts = std::stoi(argv[3]); contexts > 0; --contexts) {
    if (!multiply(argv[2], std::stoi(argv[4]), tidy)) return complain("wrong result");
  }
  if (!tidy) return 0;
  dlclose(plugin);
  return dlopen(CLHONE_SONAME, RTLD_NOW | RTLD_NOLOAD) == nullptr ? 0 : complain("the library stays loaded");
}
