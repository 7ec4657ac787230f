// Notices when the pipeline is slower than the driver's own copy, as it is while other programs
// keep every core busy, and has copies go without it for a while.
#pragma once

#include <thrust_like/detail/config.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>

namespace THRUST_LIKE_NAMESPACE::detail {

/// An account of the time that the pipeline has saved. Threads that race only blur the estimates.
class payoff {
 public:
  using clock = std::chrono::steady_clock;

  bool resting(clock::time_point now) const { return now < resume_.load(); }

  void note_plain(std::size_t bytes, clock::duration taken) {
    plain_byte_time_.store(seconds(taken) / static_cast<double>(bytes));
  }

  void note_pipelined(std::size_t bytes, clock::time_point start, clock::time_point end) {
    const seconds saved = plain_byte_time_.load() * static_cast<double>(bytes) - (end - start);
    const seconds balance = balance_.load() + saved;
    balance_.store(std::clamp(balance, seconds(0), reserve));
    if (balance >= seconds(0)) return;
    const seconds rest = std::min(-balance * rest_per_loss, longest_rest);
    resume_.store(end + std::chrono::duration_cast<clock::duration>(rest));
  }

 private:
  using seconds = std::chrono::duration<double>;

  // Savings up to this are kept, so that one worker losing its core once changes nothing.
  static constexpr seconds reserve{0.01};
  // Trying again then costs a twentieth of the time at most.
  static constexpr double rest_per_loss = 20;
  static constexpr seconds longest_rest{1};

  std::atomic<seconds> plain_byte_time_ = seconds(1 / 5e9);  // a slow host's, until one is timed
  std::atomic<seconds> balance_ = reserve;
  std::atomic<clock::time_point> resume_{};
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
