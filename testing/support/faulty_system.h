// A device system that is the real one, except that a chosen call into it fails.
#pragma once

#include <testing/support/device.h>

#include <atomic>
#include <system_error>

namespace support {

struct faulty_tag : tl::detail::device_tag_base {};

struct faulty_runtime : runtime {
  /// The calls that succeed before one fails; negative for no failure.
  static inline std::atomic<long> calls_left = -1;
  static inline std::atomic<bool> pinning_fails = false;
  static inline std::atomic<long> copies_queued = 0;

  static bool fails() { return calls_left.fetch_sub(1) == 0; }

  static void fail_in_turn(const char* call) {
    if (fails()) throw tl::system_error(std::make_error_code(std::errc::io_error), call);
  }

  struct event : runtime::event {
    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): dispatch is static
    void record(stream_handle stream) {
      fail_in_turn("record");
      runtime::event::record(stream);
    }
  };

  static bool try_pin(void* first, std::size_t count) {
    return !pinning_fails && runtime::try_pin(first, count);
  }

  static void queue_copy(stream_handle stream, void* to, const void* from, std::size_t count) {
    fail_in_turn("queue_copy");
    ++copies_queued;
    runtime::queue_copy(stream, to, from, count);
  }
};

template <class T>
using faulty_ptr = tl::detail::tagged_ptr<T, faulty_tag>;

}  // namespace support

template <>
struct tl::detail::runtime_of<support::faulty_tag> {
  using type = support::faulty_runtime;
};
