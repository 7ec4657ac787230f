// Runs a test on each kind of stream, and checks that a call neither waits nor runs ahead.
#pragma once

#include <testing/support/device.h>

#include <string>
#include <thread>

namespace support {

class EveryStream : public testing::TestWithParam<std::string> {
 protected:
  tl::detail::stream_handle stream() const {
#ifndef THRUST_LIKE_CPU_DEVICE
    if (GetParam() == "per_thread") return cudaStreamPerThread;
#endif
    return GetParam() == "non_blocking" ? owned_.get() : nullptr;
  }

  auto policy() const { return tl::device.on(stream()); }
  void synchronize() const { tl::detail::stream_call<runtime>({stream()}).wait(); }

 private:
  tl::stream owned_;
};

inline auto stream_kinds() {
#ifdef THRUST_LIKE_CPU_DEVICE
  return testing::Values("legacy", "non_blocking");
#else
  return testing::Values("legacy", "per_thread", "non_blocking");
#endif
}

#define SUPPORT_ON_EVERY_STREAM(suite) \
  INSTANTIATE_TEST_SUITE_P(, suite, support::stream_kinds(), [](auto kind) { return kind.param; })

/// Calls `start()`, which gives a future, behind a stall, and expects it to return while that
/// lasts. `meanwhile()` runs when work that ignored the stall would have run. Returns the future's
/// result. A first launch of a kernel waits for the device, so `start()` is rehearsed and `reset()`
/// follows.
template <class Start, class Reset, class Meanwhile>
auto behind_a_stall(tl::detail::stream_handle stream, Start start, Reset reset,
                    Meanwhile meanwhile) {
  start().get();
  reset();
  stall held(stream, std::chrono::seconds(5));
  const auto future = start();
  std::this_thread::sleep_for(std::chrono::milliseconds(3));
  EXPECT_FALSE(held.over()) << "the call waited";
  EXPECT_FALSE(future.ready());
  meanwhile();
  held.release();
  return future.get();
}

}  // namespace support
