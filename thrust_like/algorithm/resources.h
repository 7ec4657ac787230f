// The user's control over the threads and memory that the library keeps.
#pragma once

#include <thrust_like/memory/device_heap.h>
#include <thrust_like/system/device_runtime.h>
#include <thrust_like/transfer/limits.h>
#include <thrust_like/transfer/staging.h>

#include <cstddef>
#include <optional>
#include <stdexcept>

namespace THRUST_LIKE_NAMESPACE {

struct limits {
  /// Threads that help callers copy, in the whole process.
  std::optional<std::size_t> workers = std::nullopt;
  /// Pinned staging memory for each device.
  std::optional<std::size_t> staging_bytes = std::nullopt;
};

/// The limits in force, both set. Throws `std::invalid_argument` if one has to be read from an
/// environment variable that is not a number.
inline limits get_limits() {
  return {detail::transfer_limits::workers(), detail::transfer_limits::staging_bytes()};
}

/// Changes the limits that are given, in place of the environment's, and releases idle staging
/// memory beyond them. Throws `std::invalid_argument`, and changes nothing, if one is too large.
inline void set_limits(const limits& chosen) {
  using detail::transfer_limits;
  const auto require = [](const char* name, std::optional<std::size_t> value, std::size_t most) {
    if (value.value_or(0) <= most) return;
    throw std::invalid_argument(
        detail::formatted("thrust_like::set_limits: %s must be from 0 to %zu", name, most));
  };
  require("workers", chosen.workers, transfer_limits::max_workers);
  require("staging_bytes", chosen.staging_bytes, transfer_limits::max_staging_bytes);

  if (chosen.workers) transfer_limits::set_workers(*chosen.workers);
  if (chosen.staging_bytes) {
    transfer_limits::set_staging_bytes(*chosen.staging_bytes);
    detail::staging_pools<detail::default_runtime>::for_each([](auto& pool) { pool.fit_limit(); });
  }
}

/// Gives back every cached device block, every pooled one whose stream has been waited for since
/// its release, and all staging memory that no transfer is using. It may wait for the device.
inline void trim() {
  detail::device_heaps<detail::default_runtime>::for_each([](auto& heap) { heap.trim(); });
  detail::staging_pools<detail::default_runtime>::for_each([](auto& pool) { pool.clear(); });
}

}  // namespace THRUST_LIKE_NAMESPACE
