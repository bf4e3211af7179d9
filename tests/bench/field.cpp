#include "tests/bench/field.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "src/support/fail.hpp"
#include "src/support/text.hpp"

namespace clhone::bench {
namespace {

struct KnownPeer {
  const char* name;
  bool (*suits)(const Device& device);
};

constexpr cl_uint kNvidiaVendor = 0x10de;

constexpr std::array kKnownPeers{
    KnownPeer{"clhone", [](const Device&) { return true; }}, KnownPeer{"CLBlast", [](const Device&) { return true; }},
    KnownPeer{"cuBLAS",
              [](const Device& device) { return device.handle.getInfo<CL_DEVICE_VENDOR_ID>() == kNvidiaVendor; }},
    KnownPeer{"OpenBLAS", [](const Device& device) { return device.info.is_cpu(); }}};

/// The module lies beside the program. It is never unloaded, since its library may have started threads.
std::unique_ptr<Peer> load_peer(const std::string& name, const cl::CommandQueue& queue) {
  void* library = dlopen(("$ORIGIN/peer_" + lower_case(name) + ".so").c_str(), RTLD_NOW | RTLD_LOCAL);
  void* factory = library != nullptr ? dlsym(library, "clhone_make_peer") : nullptr;
  if (factory == nullptr) fail("{}", dlerror());
  return std::unique_ptr<Peer>(reinterpret_cast<decltype(&clhone_make_peer)>(factory)(queue()));
}

}  // namespace

std::vector<std::string> peer_names() {
  std::vector<std::string> names;
  names.reserve(kKnownPeers.size());
  for (const KnownPeer& known : kKnownPeers) names.push_back(lower_case(known.name));
  return names;
}

Field load_field(const Device& device, const std::vector<std::string>& wanted) {
  const cl::CommandQueue queue(cl::Context(device.handle), device.handle);
  Field field;
  field.entrants.push_back({kKnownPeers[0].name, load_peer(kKnownPeers[0].name, queue)});
  for (const KnownPeer& known : std::span(kKnownPeers).subspan(1)) {
    const bool named = std::ranges::count(wanted, lower_case(known.name)) > 0;
    if (!named && !(wanted.empty() && known.suits(device))) continue;
    try {
      if (!known.suits(device)) fail("it does not run on this device");
      field.entrants.push_back({known.name, load_peer(known.name, queue)});
    } catch (const std::exception& error) {
      field.absent.push_back(fmt::format("{} is skipped: {}", known.name, describe(error)));
    }
  }
  return field;
}

}  // namespace clhone::bench
