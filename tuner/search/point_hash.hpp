#pragma once

#include <cstddef>
#include <cstdint>

#include "tuner/search/search.hpp"

namespace clhone::search {

struct PointHash {
  std::size_t operator()(const Point& point) const {
    std::uint64_t hash = 0;
    for (const std::size_t index : point) hash = (hash + index + 1) * 0x9e3779b97f4a7c15;
    return hash ^ (hash >> 32);
  }
};

}  // namespace clhone::search
