// The bounds on what transfers may use, and where they come from.
#pragma once

#include <thrust_like/detail/checked_size.h>
#include <thrust_like/system/host/cores.h>
#include <thrust_like/system/host/environment.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Each limit is what `set_limits` stored, else what the environment says, else the default.
class transfer_limits {
 public:
  static constexpr std::size_t max_workers = 256;
  static constexpr std::size_t max_staging_bytes = mib * mib;

  static std::size_t workers() {
    return resolve(worker_limit, [] {
      const auto asked = number_from_environment("THRUST_LIKE_WORKERS", max_workers);
      if (asked) workers_are_chosen.store(true);
      return asked ? *asked : std::min<std::size_t>(usable_cores() - 1, default_workers);
    });
  }

  static std::size_t staging_bytes() {
    return resolve(staging_limit, [] {
      const auto asked =
          number_from_environment("THRUST_LIKE_STAGING_MIB", max_staging_bytes / mib);
      return asked.value_or(default_staging_mib) * mib;
    });
  }

  /// Whether the user set their number. They are then used even while they do not pay off.
  static bool workers_chosen() {
    workers();  // which reads the environment
    return workers_are_chosen.load();
  }

  static void set_workers(std::size_t count) {
    worker_limit.store(count);
    workers_are_chosen.store(true);
  }

  static void set_staging_bytes(std::size_t bytes) { staging_limit.store(bytes); }

 private:
  // Enough to fill a PCIe 5 link by the slowest way of copying, at about 3.5 GB/s a core.
  static constexpr std::size_t default_workers = 15;
  static constexpr std::size_t default_staging_mib = 128;
  static constexpr std::size_t unset = SIZE_MAX;

  template <class Initial>
  static std::size_t resolve(std::atomic<std::size_t>& limit, Initial initial) {
    std::size_t value = limit.load();
    if (value == unset) limit.compare_exchange_strong(value, initial());
    return limit.load();
  }

  THRUST_LIKE_PROCESS_WIDE static inline std::atomic<bool> workers_are_chosen = false;
  THRUST_LIKE_PROCESS_WIDE static inline std::atomic<std::size_t> worker_limit = unset;
  THRUST_LIKE_PROCESS_WIDE static inline std::atomic<std::size_t> staging_limit = unset;
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
