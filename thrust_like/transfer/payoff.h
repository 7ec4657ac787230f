// Notices when the pipeline is slower than the driver's own copy, as it is while other programs
// keep every core busy, and has copies go without it for a while.
#pragma once

#include <thrust_like/system/host/clock.h>

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace THRUST_LIKE_NAMESPACE::detail {

/// An account of the time that the pipeline has saved. Threads that race only blur the estimates.
class payoff {
 public:
  bool resting(host_clock::time_point now) const { return now < resume_.load(); }

  /// Whether another plain copy can be spared, to see what it takes now.
  bool may_sample(host_clock::time_point now) const { return now >= next_sample_.load(); }

  void note_plain(std::size_t bytes, host_clock::time_point start, host_clock::time_point end) {
    // On a busy machine one copy says little: it may or may not have lost its core.
    const bool first =
        next_sample_.exchange(end + rest_per_loss * (end - start)) == host_clock::time_point();
    const seconds sample = seconds(end - start) / static_cast<double>(bytes);
    plain_byte_time_.store(first ? sample : (3 * plain_byte_time_.load() + sample) / 4);
  }

  void note_pipelined(std::size_t bytes, host_clock::time_point start, host_clock::time_point end) {
    const seconds saved = plain_byte_time_.load() * static_cast<double>(bytes) - (end - start);
    const seconds balance = balance_.load() + saved;
    balance_.store(std::clamp(balance, seconds(0), reserve));
    if (balance >= seconds(0)) return;
    const seconds rest = std::min(-balance * rest_per_loss, longest_rest);
    resume_.store(end + std::chrono::duration_cast<host_clock::duration>(rest));
  }

 private:
  using seconds = std::chrono::duration<double>;

  // Savings up to this are kept, so that one worker losing its core once changes nothing.
  static constexpr seconds reserve{0.01};
  // Trying again then costs a twentieth of the time at most.
  static constexpr int rest_per_loss = 20;
  static constexpr seconds longest_rest{1};

  std::atomic<seconds> plain_byte_time_ = seconds(1 / 5e9);  // a slow host's, until one is timed
  std::atomic<seconds> balance_ = reserve;
  std::atomic<host_clock::time_point> resume_{};
  std::atomic<host_clock::time_point> next_sample_{};
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
