// The exceptions that a device system throws.
#pragma once

#include <thrust_like/detail/formatted.h>
#include <thrust_like/system/trace.h>

#include <cstddef>
#include <exception>
#include <new>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace THRUST_LIKE_NAMESPACE {

/// A failure in the device system. Under CUDA, `code().value()` is a `cudaError_t`.
class system_error : public std::system_error {
 public:
  system_error(std::error_code code, const std::string& call)
      : std::system_error(code, call), call_(call) {}

  /// What failed, outermost call first, such as "thrust_like::copy: cuMemcpyAsync".
  const char* call() const noexcept { return call_.what(); }

 private:
  std::runtime_error call_;  // a string whose copies cannot throw
};

namespace detail {

class out_of_memory : public std::bad_alloc {
 public:
  out_of_memory(const char* kind, std::size_t bytes)
      : message_(formatted("thrust_like::allocate: out of %s memory for %zu bytes", kind, bytes)) {}

  const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;
};

[[noreturn]] inline void throw_cancelled(const char* cause) {
  throw system_error(std::make_error_code(std::errc::operation_canceled), cause);
}

/// Thrown where the call's name is not known. `naming_errors` adds it.
struct bad_argument : std::invalid_argument {
  using invalid_argument::invalid_argument;
};

/// Throws the exception that is being handled, with `name` in front if it is the library's.
[[noreturn, gnu::cold]] inline void rethrow_from(const char* name) {
  try {
    throw;
  } catch (const system_error& error) {
    throw system_error(error.code(), formatted("thrust_like::%s: %s", name, error.call()));
  } catch (const bad_argument& error) {
    throw std::invalid_argument(formatted("thrust_like::%s: %s", name, error.what()));
  }
}

/// Runs `body`, and puts the name of the public call in front of the library's errors from it.
template <class Body>
decltype(auto) naming_errors(const char* name, Body&& body) {
  try {
    return std::forward<Body>(body)();
  } catch (const std::exception&) {
    rethrow_from(name);
  }
}

/// The same, and shows the call to a profiler.
template <class Body>
decltype(auto) as_call(const char* name, Body&& body) {
  const trace_range traced(name);
  return detail::naming_errors(name, std::forward<Body>(body));
}

}  // namespace detail
}  // namespace THRUST_LIKE_NAMESPACE
