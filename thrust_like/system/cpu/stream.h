// The CPU system's streams: in-order queues, each run by a thread of its own.
#pragma once

#include <thrust_like/system/host/threads.h>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Tasks run one at a time, on whichever thread takes `running_`: the stream's own, or one that
/// waits and would otherwise pay for two context switches. `mutex_` guards everything but reads
/// of `finished_`.
class cpu_stream {
 public:
  /// A place in the stream: the number of tasks before it.
  using position = std::uint64_t;

  cpu_stream() = default;
  cpu_stream(const cpu_stream&) = delete;
  cpu_stream& operator=(const cpu_stream&) = delete;
  ~cpu_stream() { close(); }

  /// `task` must not throw.
  void enqueue(std::function<void()> task) {
    {
      const std::scoped_lock lock(mutex_);
      if (!thread_.joinable()) thread_ = start_thread([this] { serve(); });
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

  /// Finishes what is queued and ends the thread.
  void close() {
    {
      const std::scoped_lock lock(mutex_);
      closing_ = true;
    }
    changed_.notify_all();
    if (thread_.joinable()) thread_.join();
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

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  position queued_ = 0;
  std::atomic<position> finished_ = 0;
  bool running_ = false;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
