// The CPU system's streams: in-order queues, each run by a thread of its own.
#pragma once

#include <thrust_like/system/host/threads.h>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Tasks run one at a time, on whichever thread takes `running_`: the stream's own, or one that
/// waits and would otherwise pay for two context switches. `mutex_` guards everything but reads
/// of `finished_`.
class cpu_stream : public std::enable_shared_from_this<cpu_stream> {
 public:
  /// A place in the stream: the number of tasks before it.
  using position = std::uint64_t;

  cpu_stream() = default;
  cpu_stream(const cpu_stream&) = delete;
  cpu_stream& operator=(const cpu_stream&) = delete;

  std::uint64_t id() const { return id_; }

  /// `task` must not throw.
  void enqueue(std::function<void()> task) {
    {
      const std::scoped_lock lock(mutex_);
      if (!served_) start_thread([self = shared_from_this()] { self->serve(); }).detach();
      served_ = true;
      tasks_.push_back(std::move(task));
      ++queued_;
    }
    changed_.notify_all();
  }

  position end() {
    const std::scoped_lock lock(mutex_);
    return queued_;
  }

  bool reached(position place) const { return finished_.load() >= place; }

  void wait_for(position place) {
    std::unique_lock lock(mutex_);
    while (!reached(place)) run_or_wait(lock);
  }

  /// Lets the thread end when it has finished what is queued.
  void close() {
    {
      const std::scoped_lock lock(mutex_);
      closing_ = true;
    }
    changed_.notify_all();
  }

 private:
  void serve() {
    std::unique_lock lock(mutex_);
    while (!closing_ || !reached(queued_)) run_or_wait(lock);
  }

  void run_or_wait(std::unique_lock<std::mutex>& lock) {
    if (running_ || tasks_.empty()) return changed_.wait(lock);
    running_ = true;
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
    running_ = false;
    ++finished_;
    changed_.notify_all();
  }

  THRUST_LIKE_PROCESS_WIDE static inline std::atomic<std::uint64_t> streams_made = 0;

  const std::uint64_t id_ = ++streams_made;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  position queued_ = 0;
  std::atomic<position> finished_ = 0;
  bool running_ = false;
  bool closing_ = false;
  bool served_ = false;
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
