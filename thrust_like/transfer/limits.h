// The bounds on what transfers may use, and where they come from.
#pragma once

#include <thrust_like/detail/checked_size.h>
#include <thrust_like/system/host/cores.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace THRUST_LIKE_NAMESPACE::detail {

/// The whole number in an environment variable, or nothing if it is unset or blank.
inline std::optional<std::size_t> number_from_environment(const char* name, std::size_t most) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is no other way
  std::string_view text = value ? value : "";
  const char* blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  if (text.empty()) return std::nullopt;
  text = text.substr(0, text.find_last_not_of(blanks) + 1);

  std::size_t number = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(&text.front(), end, number);
  if (parsed.ec == std::errc() && parsed.ptr == end && number <= most) return number;
  throw std::invalid_argument(std::string("thrust_like: ") + name +
                              " must be a whole number from 0 to " + std::to_string(most) +
                              ", not \"" + value + "\"");
}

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
  static bool workers_chosen() { return workers_are_chosen.load(); }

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
