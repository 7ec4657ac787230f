// The CPU system's streams: in-order queues, each run by a thread of its own.
#pragma once

#include <thrust_like/system/host/clock.h>
#include <thrust_like/system/host/threads.h>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Tasks run one at a time, on whichever thread takes `running_`: the stream's own, or one that
/// waits and would otherwise pay for two context switches. Most tasks are waited for at once, so
/// the stream's thread dozes while they keep coming, and takes only what it finds when it looks or
/// is urged. `mutex_` guards everything but reads of `finished_`.
class cpu_stream : public std::enable_shared_from_this<cpu_stream> {
 public:
  /// A place in the stream: the number of tasks before it.
  using position = std::uint64_t;

  explicit cpu_stream(int device) : device_(device) {}
  cpu_stream(const cpu_stream&) = delete;
  cpu_stream& operator=(const cpu_stream&) = delete;

  std::uint64_t id() const { return id_; }
  int device() const { return device_; }

  /// `task` must not throw. While no thread can be started, it has run when this returns.
  void enqueue(std::function<void()> task) {
    std::unique_lock lock(mutex_);
    tasks_.push_back(std::move(task));
    ++queued_;
    if (!served_ && !try_start_thread()) return run_until(lock, queued_);
    if (std::exchange(asleep_, false)) wake(lock);
  }

  position end() {
    const std::scoped_lock lock(mutex_);
    return queued_;
  }

  /// Has what is queued start without delay, and returns its end.
  position flush() {
    std::unique_lock lock(mutex_);
    const position place = queued_;
    urge(lock);
    return place;
  }

  bool reached(position place) const { return finished_.load() >= place; }

  void wait_for(position place) {
    if (reached(place) || retiring == this) return;
    std::unique_lock lock(mutex_);
    run_until(lock, place);
  }

  /// Lets the thread end when it has finished what is queued.
  void close() {
    std::unique_lock lock(mutex_);
    closing_ = urged_ = true;
    wake(lock);
  }

 private:
  using held_lock = std::unique_lock<std::mutex>;

  // How late a task may start if nothing waits for it. Each look takes a few microseconds of CPU.
  static constexpr std::chrono::microseconds doze{200};
  // A start that fails costs as much as a hundred small copies.
  static constexpr std::chrono::milliseconds between_starts{10};

  bool try_start_thread() {
    if (host_clock::now() < next_start_) return false;
    try {
      start_thread([self = shared_from_this()] { self->serve(); }).detach();
      served_ = true;
    } catch (const std::exception&) {
      next_start_ = host_clock::now() + between_starts;
    }
    return served_;
  }

  void serve() {
    held_lock lock(mutex_);
    for (position seen = 0; !closing_ || !reached(queued_);) {
      asleep_ = std::exchange(seen, queued_) == queued_;
      called_.wait(lock, [&] { return !asleep_ || urged_; });
      asleep_ = false;
      called_.wait_for(lock, doze, [&] { return urged_; });
      while (can_run()) run_next(lock);
      urged_ = false;
    }
  }

  /// Gives up the lock.
  void run_until(held_lock& lock, position place) {
    while (!reached(place)) can_run() ? run_next(lock) : advanced_.wait(lock);
    urge(lock);
  }

  bool can_run() const { return !running_ && !tasks_.empty(); }

  void run_next(held_lock& lock) {
    running_ = true;
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    const cpu_stream* outer = std::exchange(retiring, this);
    task = nullptr;
    retiring = outer;
    lock.lock();
    running_ = false;
    ++finished_;
    advanced_.notify_all();
  }

  /// Hands what is left to the stream's thread. One that is running a task does so in its turn.
  void urge(held_lock& lock) {
    if ((can_run() || closing_) && !std::exchange(urged_, true)) wake(lock);
  }

  void wake(held_lock& lock) {
    lock.unlock();
    called_.notify_one();
  }

  THRUST_LIKE_PROCESS_WIDE static inline std::atomic<std::uint64_t> streams_made = 0;

  // Whose task this thread is destroying. A kernel's functor may be the last owner of a vector,
  // whose release would wait for that very task.
  THRUST_LIKE_PROCESS_WIDE static inline thread_local const cpu_stream* retiring = nullptr;

  const std::uint64_t id_ = ++streams_made;
  const int device_;
  std::mutex mutex_;
  std::condition_variable called_;    // for the stream's thread
  std::condition_variable advanced_;  // for those that wait
  std::deque<std::function<void()>> tasks_;
  position queued_ = 0;
  std::atomic<position> finished_ = 0;
  host_clock::time_point next_start_;
  bool running_ = false;
  bool closing_ = false;
  bool served_ = false;
  bool asleep_ = false;
  bool urged_ = false;
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
