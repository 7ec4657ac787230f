// Where a failure goes when no exception can carry it.
#pragma once

#include <thrust_like/detail/config.h>

#include <atomic>
#include <cstdio>
#include <exception>

namespace THRUST_LIKE_NAMESPACE {

using failure_handler = void (*)(std::exception_ptr failure);

namespace detail {

THRUST_LIKE_PROCESS_WIDE inline std::atomic<failure_handler> chosen_failure_handler = nullptr;

inline void report_failure(const std::exception_ptr& failure) noexcept {
  try {
    if (const failure_handler handler = chosen_failure_handler.load()) return handler(failure);
    std::rethrow_exception(failure);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "thrust_like: a failure was never collected: %s\n", error.what());
  } catch (...) {
    std::fputs("thrust_like: a failure of an unknown type was never collected\n", stderr);
  }
}

}  // namespace detail

/// Chooses what gets the failures that nobody collects, on any thread, and returns the handler
/// before it. With null, the default, they are written to stderr.
inline failure_handler set_failure_handler(failure_handler handler) noexcept {
  return detail::chosen_failure_handler.exchange(handler);
}

}  // namespace THRUST_LIKE_NAMESPACE
