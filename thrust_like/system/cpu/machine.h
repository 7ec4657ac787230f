// The CPU system's record of its devices, and of which memory belongs to which.
#pragma once

#include <thrust_like/detail/immortal.h>
#include <thrust_like/system/cpu/device.h>
#include <thrust_like/system/error.h>
#include <thrust_like/system/host/environment.h>
#include <thrust_like/system/host/process.h>

#include <atomic>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <system_error>

namespace THRUST_LIKE_NAMESPACE::detail {

struct cpu_region {
  std::byte* base = nullptr;
  std::size_t bytes = 0;
  memory_kind kind = memory_kind::pageable;
  int device = 0;  // that was current when it was allocated or pinned
};

class cpu_machine {
 public:
  /// The environment is read once. Throws `std::invalid_argument` if it holds no valid number.
  static int device_count() {
    if (count.load() < 0) {
      const auto asked = number_from_environment("THRUST_LIKE_CPU_DEVICES", max_devices);
      count.store(static_cast<int>(asked.value_or(1)));
    }
    return count.load();
  }

  static bool running() { return cpu_system_phase.load() == cpu_phase::running; }
  static bool has_devices() { return !forked() && device_count() > 0; }

  static void require_devices() {
    if (has_devices()) return;
    throw system_error(std::make_error_code(std::errc::no_such_device),
                       forked() ? "the process was forked after the CPU system had started"
                                : "THRUST_LIKE_CPU_DEVICES is 0");
  }

  static cpu_machine& start() {
    if (running()) return get();
    require_devices();
    cpu_machine& machine = get();
    cpu_system_phase.store(cpu_phase::running);
    return machine;
  }

  /// Follows `start`.
  static cpu_machine& get() { return immortal<cpu_machine>(); }

  /// The region around `address`, or an empty pageable one. It starts nothing.
  static cpu_region region_of(const void* address) {
    if (!running()) return {};
    cpu_machine& self = get();
    const auto* byte = static_cast<const std::byte*>(address);
    const std::scoped_lock lock(self.mutex_);
    const auto below = self.regions_.lower_bound(byte);
    if (below == self.regions_.end()) return {};
    const cpu_region& found = below->second;
    return std::less<>()(byte, found.base + found.bytes) ? found : cpu_region{};
  }

  cpu_machine() {
    for (int number = 0; number < count.load(); ++number) devices_.emplace_back(number);
    run_in_every_child([] { cpu_system_phase.store(cpu_phase::forked); });
  }

  cpu_device& device(int number) { return devices_[static_cast<std::size_t>(number)]; }

  bool is_default(const cpu_stream* stream) {
    return stream == device(stream->device()).default_stream();
  }

  void add_region(cpu_region added) {
    const std::scoped_lock lock(mutex_);
    regions_.emplace(added.base, added);
  }

  void remove_region(void* base) {
    const std::scoped_lock lock(mutex_);
    regions_.erase(static_cast<std::byte*>(base));
  }

 private:
  static constexpr std::size_t max_devices = 64;

  static bool forked() { return cpu_system_phase.load() == cpu_phase::forked; }

  THRUST_LIKE_PROCESS_WIDE static inline std::atomic<int> count = -1;

  std::deque<cpu_device> devices_;
  std::mutex mutex_;  // guards the regions
  std::map<const std::byte*, cpu_region, std::greater<>> regions_;
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
