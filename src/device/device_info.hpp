#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "db/records.hpp"

namespace clhone {

/// What a device is and what it allows. Sizes are in bytes.
struct DeviceInfo {
  db::Setting setting;
  std::int64_t max_work_group = 0;
  std::array<std::int64_t, 3> max_work_items{};
  std::int64_t local_memory = 0;
  bool local_memory_is_dedicated = false;
  std::int64_t global_memory = 0;
  std::int64_t max_allocation = 0;
  std::int64_t global_cache = 0;  ///< As reported, which may be far too little.
  std::int64_t vector_width = 1;  ///< Floats in a native vector.
  bool has_fma = false;
  bool has_fp64 = false;
  bool may_have_watchdog = false;

  [[nodiscard]] const db::DeviceModel& model() const { return setting.device; }
  [[nodiscard]] bool is_cpu() const { return model().kind == "cpu"; }
};

/// A device's name without what a driver update would change.
std::string cleaned_device_name(std::string_view reported);

}  // namespace clhone
