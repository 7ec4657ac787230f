// An owned stream.
#pragma once

#include <thrust_like/system/error.h>
#include <thrust_like/system/stream_call.h>

#include <memory>

namespace THRUST_LIKE_NAMESPACE {

/// Owns a non-blocking stream on the current device. Under CUDA it converts to `cudaStream_t`.
class stream {
  using runtime = detail::default_runtime;

 public:
  /// Throws `system_error` if there is no device.
  stream() : owned_(detail::as_call("stream", create)) {}

  detail::stream_handle get() const noexcept { return owned_ ? owned_->get() : nullptr; }
  operator detail::stream_handle() const& noexcept { return get(); }
  operator detail::stream_handle() const&& = delete;

  /// Waits for everything queued so far.
  void synchronize() const {
    detail::as_call("stream::synchronize", [&] { detail::stream_call<runtime>({get()}).wait(); });
  }

 private:
  static std::unique_ptr<runtime::owned_stream> create() {
    const runtime::scope scope(nullptr);
    return std::make_unique<runtime::owned_stream>();
  }

  std::unique_ptr<runtime::owned_stream> owned_;
};

}  // namespace THRUST_LIKE_NAMESPACE
