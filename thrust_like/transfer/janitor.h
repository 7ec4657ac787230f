// The thread that sees detached operations to their end.
#pragma once

#include <thrust_like/system/host/clock.h>
#include <thrust_like/system/host/process.h>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Finishing an operation calls the device system and the user's destructors, which the pacer must
/// not. It polls, since waiting for one stalled stream would hold up the others.
template <class Operation>
class janitor {
 public:
  /// Waits for the operation itself if it cannot have a thread, or memory.
  static void adopt(std::shared_ptr<Operation> detached) noexcept {
    try {
      if (per_process<janitor>().watch(detached)) return;
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): so it waits
    }
    detached->wait();
  }

 private:
  // How late an owned source may be released. With many operations it rests longer, to stay under
  // a twentieth of a core in polling.
  static constexpr host_clock::duration shortest_rest = std::chrono::milliseconds(1);
  static constexpr int rest_per_pass = 20;

  /// Takes `detached` over, unless it throws or gives false.
  bool watch(std::shared_ptr<Operation>& detached) {
    const std::scoped_lock lock(mutex_);
    if (process_is_exiting.load()) return false;
    if (!started_) {
      start_thread([this] { serve(); }).detach();
      started_ = true;
      stop_at_exit<stop>();
    }
    if (inbox_.empty() && !busy_) changed_.notify_one();
    inbox_.push_back(std::move(detached));
    return true;
  }

  /// What is still pending is left as it is, since the device may be using it.
  static void stop() {
    auto& self = per_process<janitor>();
    std::unique_lock lock(self.mutex_);
    self.stopping_ = true;
    self.changed_.notify_all();
    // It may be in a release that waits for a kernel that never ends, or be what exits.
    self.changed_.wait_for(lock, std::chrono::seconds(1), [&] { return !self.started_; });
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      busy_ = !watched_.empty();
      changed_.wait(lock, [&] { return stopping_ || busy_ || !inbox_.empty(); });
      if (stopping_) break;
      busy_ = true;
      watched_.splice(watched_.end(), inbox_);
      lock.unlock();
      const host_clock::time_point start = host_clock::now();
      std::list<std::shared_ptr<Operation>> ended;
      for (auto next = watched_.begin(); next != watched_.end();) {
        const auto watched = next++;
        if ((*watched)->poll()) ended.splice(ended.end(), watched_, watched);
      }
      const host_clock::duration rest =
          std::max(shortest_rest, rest_per_pass * (host_clock::now() - start));
      ended.clear();  // not counted, or large sources would pile up during the rest that they earn
      lock.lock();
      changed_.wait_for(lock, std::min<host_clock::duration>(rest, std::chrono::seconds(1)),
                        [&] { return stopping_; });
    }
    started_ = false;
    changed_.notify_all();
  }

  std::mutex mutex_;  // guards all but the last
  std::condition_variable changed_;
  bool started_ = false;
  bool busy_ = false;
  bool stopping_ = false;
  std::list<std::shared_ptr<Operation>> inbox_;
  std::list<std::shared_ptr<Operation>> watched_;  // the thread's own
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
