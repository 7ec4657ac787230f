// Lets memory's owner wait for the asynchronous calls that use it.
#pragma once

#include <thrust_like/detail/config.h>

#include <atomic>
#include <cstddef>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Set while any such call is pending. Until then an owner needs neither a lock nor their code.
THRUST_LIKE_PROCESS_WIDE inline std::atomic<void (*)(const void*, std::size_t) noexcept> settler =
    nullptr;

inline void settle(const void* first, std::size_t bytes) noexcept {
  if (const auto wait_for_users = settler.load(); wait_for_users && bytes > 0) {
    wait_for_users(first, bytes);
  }
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
