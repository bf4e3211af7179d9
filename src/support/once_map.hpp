#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace clhone {

/// Makes each key's value once, however many threads ask for it together, and without holding up other keys.
/// Past its capacity it forgets the key that was asked for longest ago.
template <typename Key, typename Made, typename Hash = std::hash<Key>>
class OnceMap {
 public:
  explicit OnceMap(std::size_t capacity) : capacity_(capacity) {}

  /// `make` returns a shared_ptr. If it throws, the next caller tries again.
  template <typename Make>
  std::shared_ptr<Made> get(const Key& key, const Make& make) {
    std::unique_lock lock(mutex_);
    Slot& slot = slot_of(key);
    if (slot.made) return slot.made;
    const std::shared_ptr<Making> making = slot.making;
    lock.unlock();

    const std::scoped_lock turn(making->mutex);
    if (!making->made) making->made = make();
    lock.lock();
    return slot_of(key).made = making->made;
  }

  void forget(const Key& key) {
    const std::scoped_lock lock(mutex_);
    slots_.erase(key);
  }

 private:
  struct Making {
    std::mutex mutex;
    std::shared_ptr<Made> made;
  };
  struct Slot {
    std::shared_ptr<Making> making = std::make_shared<Making>();
    std::shared_ptr<Made> made;
    std::size_t last_use = 0;
  };

  Slot& slot_of(const Key& key) {
    Slot& slot = slots_[key];
    slot.last_use = ++uses_;
    if (slots_.size() > capacity_) {
      slots_.erase(std::ranges::min_element(slots_, {}, [](const auto& entry) { return entry.second.last_use; }));
    }
    return slot;
  }

  std::mutex mutex_;
  std::unordered_map<Key, Slot, Hash> slots_;
  std::size_t capacity_;
  std::size_t uses_ = 0;
};

}  // namespace clhone
