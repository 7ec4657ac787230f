// The thread that stands in for the callers of queued transfers.
//
// A stream and the pacer share two counts. For a job whose count starts at `origin`:
//   - the stream stores `origin + k` in `from_stream` once it has reached the job and moved its
//     first `k` pieces, and the pacer touches none of the job's memory before the first such store;
//   - the pacer stores `origin + k` in `from_host` once the host is done with the first `k` pieces,
//     and the stream waits for that wherever it needs them.
// Jobs on the same counts are submitted in stream order, each with an origin past the end of the
// one before. The pacer never calls the device system, and takes no lock that anyone holds during
// such a call, so a stream that waits for it cannot deadlock with another thread's call.
#pragma once

#include <thrust_like/system/host/clock.h>
#include <thrust_like/system/host/process.h>
#include <thrust_like/system/runtime.h>
#include <thrust_like/transfer/lane_turn.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// `withdraw`'s thread sets `withdrawn_` and then reads `running_`. The pacer does the opposite,
/// so one of them sees the other. All the other members are the pacer's.
class paced_job {  // NOLINT(clang-analyzer-optin.performance.Padding): few exist at once
 public:
  /// `lease` keeps the counts and the ring until the stream no longer needs them.
  paced_job(host_part part, gate_counts& counts, std::uint32_t origin, std::shared_ptr<void> lease)
      : part_(std::move(part)), counts_(counts), origin_(origin), lease_(std::move(lease)) {}

  std::uint32_t count_at(std::size_t pieces) const {
    return origin_ + static_cast<std::uint32_t>(pieces);
  }

 private:
  template <class>
  friend class pacer;

  enum class progress { none, some, over };

  // NOLINTNEXTLINE(bugprone-exception-escape): the work cannot throw
  progress advance() noexcept {
    const auto ahead = static_cast<std::int32_t>(counts_.from_stream.load() - origin_);
    if (ahead >= 0 && !job_) running_.store(true);
    if (withdrawn_.load()) return progress::over;
    if (ahead < 0) return progress::none;
    if (!job_) job_.emplace(part_.work, part_.threads).summon();

    const auto passed = static_cast<std::size_t>(ahead);
    job_->open(std::min(part_.pieces, passed + part_.lead));
    const bool worked = job_->work_once();
    const std::size_t before = std::exchange(finished_, job_->finished());
    if (finished_ != before) {
      if (finished_ == part_.pieces) complete_.store(true);
      counts_.from_host.store(count_at(finished_));
    }
    if (std::min(finished_, passed) == part_.pieces) return progress::over;
    return worked || finished_ != before ? progress::some : progress::none;
  }

  /// Gets the workers out, and opens every gate that is left.
  void end() noexcept {
    job_.reset();
    counts_.from_host.store(count_at(part_.pieces));
    lease_.reset();
    running_.store(false);
  }

  host_part part_;
  gate_counts& counts_;
  const std::uint32_t origin_;
  std::shared_ptr<void> lease_;
  std::optional<shared_job> job_;
  std::size_t finished_ = 0;
  std::atomic<bool> complete_ = false;
  std::atomic<bool> running_ = false;
  std::atomic<bool> withdrawn_ = false;
};

/// A template, so that a file that never starts it does not instantiate its lists.
template <class Job>
class pacer {
 public:
  /// Starts the thread if need be. False if there can be none.
  bool start() {
    if (process_is_exiting.load()) return false;
    const std::scoped_lock lock(mutex_);
    if (thread_.joinable() || stopping_) return !stopping_;
    try {
      workers();  // made here, where that may fail
      thread_ = start_thread([this] { serve(); });
    } catch (const std::exception&) {
      return false;
    }
    stop_at_exit<stop>();
    return true;
  }

  void submit(const std::shared_ptr<Job>& job) {
    std::list<track> added{track{job}};
    {
      const std::scoped_lock lock(mutex_);
      if (stopping_) return job->end();
      inbox_.splice(inbox_.end(), added);
      summoned_.store(true);
    }
    changed_.notify_one();
  }

  /// For when the stream has passed the job, or never will. Returns once no thread touches its
  /// memory, and says whether it did all of its work.
  bool withdraw(Job& job) noexcept {
    job.withdrawn_.store(true);
    for (poller idle(manners::yield_core); job.running_.load(); idle.pause_or_nap()) {
      changed_.notify_one();
    }
    return job.complete_.load();
  }

 private:
  using track = std::list<std::shared_ptr<Job>>;  // the jobs on one pair of counts

  // Nothing signals that a stream has moved. A nap is this fraction of the wait so far, which is
  // the most that it delays a transfer, and a stalled stream costs a thousand polls a second.
  static constexpr int naps_per_wait = 32;
  static constexpr host_clock::duration shortest_nap = std::chrono::microseconds(50);
  static constexpr host_clock::duration longest_nap = std::chrono::milliseconds(1);

  static void stop() {
    auto& self = per_process<pacer>();
    {
      const std::scoped_lock lock(self.mutex_);
      self.stopping_ = true;
      self.summoned_.store(true);
    }
    self.changed_.notify_one();
    if (self.thread_.joinable()) self.thread_.join();
  }

  void serve() {
    while (work_until_idle()) {
      const host_clock::time_point since = host_clock::now();
      while (!summoned_.load() && !advance()) nap(host_clock::now() - since);
    }
    for (const track& jobs : tracks_) {
      for (const auto& job : jobs) job->end();
    }
  }

  /// False when the process is exiting.
  bool work_until_idle() {
    const worker_pool::seat seat(workers());
    poller idle(manners::yield_core);
    do {
      if (summoned_.load()) {
        if (!take_inbox()) return false;
        idle.reset();
      }
      if (advance()) idle.reset();
    } while (idle.pause());
    return true;
  }

  void nap(host_clock::duration waited) {
    std::unique_lock lock(mutex_);
    if (summoned_.load()) return;
    if (tracks_.empty()) return changed_.wait(lock);
    changed_.wait_for(lock, std::clamp(waited / naps_per_wait, shortest_nap, longest_nap));
  }

  /// It only splices, so it cannot fail.
  bool take_inbox() {
    const std::scoped_lock lock(mutex_);
    summoned_.store(false);
    while (!inbox_.empty()) {
      const auto same = std::find_if(tracks_.begin(), tracks_.end(), [&](const track& jobs) {
        return &jobs.front()->counts_ == &inbox_.front().front()->counts_;
      });
      if (same == tracks_.end()) {
        tracks_.splice(tracks_.end(), inbox_, inbox_.begin());
      } else {
        same->splice(same->end(), inbox_.front());
        inbox_.pop_front();
      }
    }
    return !stopping_;
  }

  /// One step of the first job on each track. Says whether any got further.
  bool advance() {
    bool moved = false;
    for (auto jobs = tracks_.begin(); jobs != tracks_.end();) {
      const auto made = jobs->front()->advance();
      moved |= made != Job::progress::none;
      if (made == Job::progress::over) {
        jobs->front()->end();
        jobs->pop_front();
      }
      jobs = jobs->empty() ? tracks_.erase(jobs) : std::next(jobs);
    }
    return moved;
  }

  std::mutex mutex_;  // guards the next three
  std::thread thread_;
  std::list<track> inbox_;
  bool stopping_ = false;
  std::atomic<bool> summoned_ = false;  // whether one of the last two has changed
  std::condition_variable changed_;
  std::list<track> tracks_;  // the thread's own
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
