// An owned stream, and the ways in which the library refers to anyone's.
#pragma once

#include <thrust_like/system/error.h>
#include <thrust_like/system/stream_call.h>

#include <concepts>
#include <memory>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

struct stream_owner : std::enable_shared_from_this<stream_owner>, default_runtime::owned_stream {};

struct stream_name;

}  // namespace detail

/// Owns a non-blocking stream on the current device. Under CUDA it converts to `cudaStream_t`.
/// Destroying it waits for nothing: queued work still runs, and vectors made on it keep it.
class stream {
  using runtime = detail::default_runtime;

 public:
  /// Throws `system_error` if there is no device.
  stream() : owner_(detail::as_call("stream", create)) {}
  stream(stream&&) = default;
  stream& operator=(stream&&) = default;

  detail::stream_handle get() const noexcept { return owner_ ? owner_->get() : nullptr; }
  operator detail::stream_handle() const& noexcept { return get(); }
  operator detail::stream_handle() const&& = delete;

  /// Waits for everything queued so far.
  void synchronize() const {
    detail::as_call("stream::synchronize", [&] { detail::stream_call<runtime>({get()}).wait(); });
  }

 private:
  friend detail::stream_name;

  static std::shared_ptr<detail::stream_owner> create() {
    const runtime::scope scope(nullptr);
    return std::make_shared<detail::stream_owner>();
  }

  std::shared_ptr<detail::stream_owner> owner_;
};

namespace detail {

/// A stream that stays alive if it is a `tl::stream`'s. Any other is still borrowed.
struct shared_stream {
  stream_handle handle = nullptr;
  std::shared_ptr<const stream_owner> owner;
};

/// Such as `cuda::stream_ref`.
template <class Wrapper>
concept gives_stream = requires(const Wrapper& wrapper) {
  { wrapper.get() } -> std::same_as<stream_handle>;
};

/// A parameter that borrows a stream, however it is spelled.
struct stream_name {
  stream_handle handle = nullptr;
  const stream_owner* owner = nullptr;

  stream_name() = default;
  constexpr stream_name(stream_handle borrowed) : handle(borrowed) {}
  stream_name(const stream& owned) : handle(owned.get()), owner(owned.owner_.get()) {}
  stream_name(const stream&&) = delete;

  template <class Wrapper>
    requires std::is_class_v<Wrapper> &&
             (gives_stream<Wrapper> || std::convertible_to<const Wrapper&, stream_handle>)
  constexpr stream_name(const Wrapper& wrapper) {
    if constexpr (gives_stream<Wrapper>) {
      handle = wrapper.get();
    } else {
      handle = wrapper;
    }
  }

  shared_stream share() const { return {handle, owner ? owner->shared_from_this() : nullptr}; }
};

}  // namespace detail
}  // namespace THRUST_LIKE_NAMESPACE
