// An owned stream.
#pragma once

#include <thrust_like/system/error.h>
#include <thrust_like/system/stream_call.h>

#include <memory>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE {

/// Owns a non-blocking stream on the current device. Under CUDA it converts to `cudaStream_t`.
class stream {
  using runtime = detail::default_runtime;

 public:
  /// Throws `system_error` if there is no device.
  stream() : handle_(detail::as_call("stream", create)) {}

  detail::stream_handle get() const noexcept { return handle_.get(); }
  operator detail::stream_handle() const& noexcept { return get(); }
  operator detail::stream_handle() const&& = delete;

  /// Waits for everything queued so far.
  void synchronize() const {
    detail::as_call("stream::synchronize", [&] { detail::stream_call<runtime>({get()}).wait(); });
  }

 private:
  struct destroy {
    void operator()(detail::stream_handle handle) const { runtime::destroy_stream(handle); }
  };

  static detail::stream_handle create() {
    const runtime::scope scope(nullptr);
    return runtime::create_stream();
  }

  std::unique_ptr<std::remove_pointer_t<detail::stream_handle>, destroy> handle_;
};

}  // namespace THRUST_LIKE_NAMESPACE
