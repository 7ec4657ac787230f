// Starting, parking and pacing the library's own threads.
#pragma once

#include <thrust_like/system/host/clock.h>
#include <thrust_like/system/host/cores.h>

#include <pthread.h>
#include <semaphore.h>

#include <csignal>
#include <thread>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Blocks the signals that are sent to the process, so that a thread started meanwhile never
/// takes one from the program's own threads.
class signals_blocked {
 public:
  signals_blocked() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &before_);
  }
  signals_blocked(const signals_blocked&) = delete;
  signals_blocked& operator=(const signals_blocked&) = delete;
  ~signals_blocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// Starts a thread that may use all of the process's cores. Throws `std::system_error`.
template <class Body>
std::thread start_thread(Body body) {
  const signals_blocked blocked;
  std::thread thread(std::move(body));
  const cpu_set_t cores = process_affinity();
  pthread_setaffinity_np(thread.native_handle(), sizeof cores, &cores);
  pthread_setname_np(thread.native_handle(), "thrust_like");
  return thread;
}

/// Keeps this thread from taking another's core when it wakes. It gets its fair share as before.
inline void defer_to_running_threads() {
  const sched_param no_priority{};
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &no_priority);
}

/// `std::counting_semaphore` loses wake-ups in the libstdc++ versions that CUDA supports.
class semaphore {
 public:
  semaphore() { sem_init(&count_, 0, 0); }
  semaphore(const semaphore&) = delete;
  semaphore& operator=(const semaphore&) = delete;
  ~semaphore() { sem_destroy(&count_); }

  void release() { sem_post(&count_); }
  void acquire() {
    while (sem_wait(&count_) != 0) continue;
  }

 private:
  sem_t count_{};
};

/// Whether a thread that polls offers its core to others. On a busy machine it may not get the
/// core back for milliseconds, so only a thread that nobody is waiting for should.
enum class manners : bool { keep_core, yield_core };

/// Paces a polling loop.
class poller {
 public:
  // Waking a thread takes as long as copying a MiB, so polling on keeps a run of copies fast. The
  // price is this much CPU time per worker after the last one.
  static constexpr std::chrono::microseconds patience{500};

  explicit poller(manners style = manners::keep_core) : style_(style) {}

  /// Pauses once. Returns false when the wait has lasted so long that the caller should sleep.
  bool pause() {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
    if (++polls_ < spins) return true;
    const auto now = host_clock::now();
    if (polls_ == spins) deadline_ = now + patience;
    if (style_ == manners::yield_core) std::this_thread::yield();
    return now < deadline_;
  }

  /// Pauses once, for a wait that nothing will signal.
  void pause_or_nap() {
    if (!pause()) std::this_thread::sleep_for(nap);
  }

  /// Whether the wait has outlasted a few microseconds.
  bool lingers() const { return polls_ >= spins; }

  void reset() { polls_ = 0; }

 private:
  static constexpr unsigned long spins = 64;
  static constexpr std::chrono::microseconds nap{50};

  manners style_;
  unsigned long polls_ = 0;
  host_clock::time_point deadline_;
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
