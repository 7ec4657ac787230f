// The threads that help a caller through a numbered series of pieces of host work.
//
// A caller posts a job on a board and opens its pieces in order. The board counts tickets, one per
// piece, across all the jobs that it ever holds:
//   - only the caller raises `open`, after it has set `job` and made the piece ready;
//   - anyone takes a ticket below `open` by raising `next`, and only then reads `job`;
//   - whoever took a ticket sets the piece's flag in the job as its last access to the job;
//   - the caller ends a job by taking the tickets that are left and waiting for the other flags.
// Tickets never repeat, so a late worker cannot take one from a job that has ended. The caller
// works too and can finish alone, so no result depends on a worker starting or waking.
#pragma once

#include <thrust_like/system/host/clock.h>
#include <thrust_like/system/host/process.h>
#include <thrust_like/system/host/threads.h>
#include <thrust_like/transfer/limits.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>

namespace THRUST_LIKE_NAMESPACE::detail {

/// What workers see of a job.
struct posted_job {
  /// The most pieces that are open beyond the finished ones.
  static constexpr std::size_t window = 1024;

  void (*call)(void* work, std::size_t piece);
  void* work;
  std::uint64_t first_ticket;
  std::atomic<bool> failed = false;
  std::exception_ptr failure = nullptr;  // written by whoever set `failed`
  alignas(128) std::array<std::atomic<bool>, window> done{};

  void run(std::size_t piece) noexcept {
    try {
      if (!failed.load()) call(work, piece);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
    done[piece % window].store(true, std::memory_order_release);
  }
};

struct alignas(128) job_board {
  std::atomic<std::uint64_t> next = 0;
  std::atomic<std::uint64_t> open = 0;
  posted_job* job = nullptr;
  std::atomic<bool> taken = false;

  bool has_job() const { return taken.load(); }
  bool has_work() const { return next.load() < open.load(); }

  /// Does one piece, if any is waiting.
  bool work_once() {
    std::uint64_t ticket = next.load(std::memory_order_relaxed);
    do {
      if (ticket >= open.load(std::memory_order_acquire)) return false;
    } while (!next.compare_exchange_weak(ticket, ticket + 1, std::memory_order_relaxed));
    job->run(ticket - job->first_ticket);
    return true;
  }
};

class worker_pool {
 public:
  /// A board that workers watch, or null if all are taken.
  job_board* take_board() {
    for (std::size_t index = 0; index < boards_.size(); ++index) {
      if (boards_[index].taken.exchange(true)) continue;
      std::size_t watched = watched_.load();
      while (watched <= index && !watched_.compare_exchange_weak(watched, index + 1)) continue;
      return &boards_[index];
    }
    return nullptr;
  }

  /// Wakes or starts one more worker, if the limit allows. Each one that wakes recruits two more,
  /// so that the caller pays for one system call.
  void recruit() {
    const std::size_t limit = transfer_limits::workers();
    if (!step(awake_, +1, [&](std::size_t awake) { return awake < limit; })) return;
    if (step(asleep_, -1, [](std::size_t asleep) { return asleep > 0; })) return alarm_.release();
    try {
      start_thread([this] { serve(); }).detach();
    } catch (const std::exception&) {
      --awake_;  // callers do the work themselves
    }
  }

  /// Counts another thread as a worker on duty, so that the two kinds never outnumber the cores.
  class seat {
   public:
    explicit seat(worker_pool& pool) : pool_(pool) {
      ++pool_.awake_;
      ++pool_.on_duty_;
    }
    seat(const seat&) = delete;
    seat& operator=(const seat&) = delete;
    ~seat() {
      --pool_.on_duty_;
      --pool_.awake_;
    }

   private:
    worker_pool& pool_;
  };

  /// The workers that are polling or working now, as opposed to still waking.
  std::size_t on_duty() const { return on_duty_.load(std::memory_order_relaxed); }

  /// Whether other threads or programs have taken the cores of most workers.
  bool crowded() const {
    return 2 * away_.load(std::memory_order_relaxed) > transfer_limits::workers();
  }

  /// Whether a job too short to wait for workers to wake would have them: they are on duty, or this
  /// was last asked so recently that a run of such jobs has begun.
  bool expects_help() {
    if (on_duty() > 0) return true;
    const auto now = host_clock::now();
    return now - last_asked_.exchange(now) < poller::patience;
  }

 private:
  // A worker that loses its core in the middle of a piece holds a transfer up for a whole turn of
  // the scheduler. So it offers the core between pieces, and stays away if there was a taker.
  static constexpr host_clock::duration offer_interval = std::chrono::microseconds(100);
  static constexpr host_clock::duration rival_turn = std::chrono::microseconds(300);
  static constexpr int rest_per_loss = 20;
  static constexpr host_clock::duration longest_rest = std::chrono::milliseconds(100);

  /// Adds `change` to `count` if `allowed` accepts its value.
  template <class Predicate>
  static bool step(std::atomic<std::size_t>& count, int change, Predicate allowed) {
    std::size_t value = count.load();
    while (allowed(value)) {
      if (count.compare_exchange_weak(value, value + static_cast<std::size_t>(change))) return true;
    }
    return false;
  }

  bool any_board(bool (job_board::*holds)() const) const {
    return std::any_of(boards_.begin(), boards_.begin() + watched_.load(),
                       [&](const job_board& board) { return (board.*holds)(); });
  }

  [[noreturn]] void serve() {
    defer_to_running_threads();
    while (true) {
      // Without the condition, late workers could go on waking early ones after the last job.
      for (int recruits = 0; recruits < 2 && any_board(&job_board::has_job); ++recruits) recruit();
      ++on_duty_;
      const host_clock::duration lost = work_until_idle();
      --on_duty_;
      if (lost > host_clock::duration::zero()) stay_away(lost);
      // In this order, so that a recruiter never starts a thread in this one's place.
      ++asleep_;
      --awake_;
      // A caller that opened pieces just now counted this worker as awake.
      if (any_board(&job_board::has_work)) recruit();
      alarm_.acquire();
    }
  }

  /// It still counts as awake, so that no other takes its place.
  void stay_away(host_clock::duration lost) {
    ++away_;
    std::this_thread::sleep_for(std::min(lost * rest_per_loss, longest_rest));
    --away_;
  }

  /// Also ends when another thread takes the core up on an offer, and says for how long it did.
  host_clock::duration work_until_idle() {
    poller idle;
    for (host_clock::time_point offered; on_duty() <= transfer_limits::workers();) {
      if (const auto now = host_clock::now(); idle.lingers() || now - offered > offer_interval) {
        std::this_thread::yield();
        offered = host_clock::now();
        if (offered - now > rival_turn && !transfer_limits::workers_chosen()) return offered - now;
      }
      // One piece from each job in turn, so that a small copy does not wait behind a large one.
      bool worked = false;
      const std::size_t watched = watched_.load(std::memory_order_relaxed);
      for (std::size_t index = 0; index < watched; ++index) worked |= boards_[index].work_once();
      if (worked) {
        idle.reset();
      } else if (!idle.pause()) {
        break;
      }
    }
    return {};
  }

  std::array<job_board, 64> boards_;
  std::atomic<std::size_t> watched_ = 0;  // boards that were ever taken
  std::atomic<std::size_t> awake_ = 0;    // workers recruited and not yet asleep again
  std::atomic<std::size_t> asleep_ = 0;
  std::atomic<std::size_t> on_duty_ = 0;
  std::atomic<std::size_t> away_ = 0;
  std::atomic<host_clock::time_point> last_asked_{};
  semaphore alarm_;
};

inline worker_pool& workers() { return per_process<worker_pool>(); }

enum class run_on : bool { caller, any_thread };

/// A caller's side of one job, whose `work(piece)` runs at most once per piece: in order if only
/// the caller runs it. Once this is destroyed, no thread runs `work` any more.
class shared_job {
 public:
  template <std::invocable<std::size_t> Work>
  explicit shared_job(Work& work, run_on threads = run_on::any_thread)
      : watched_board_(threads == run_on::any_thread ? take_board() : nullptr),
        board_(watched_board_ ? *watched_board_ : own_board_),
        posted_{[](void* erased, std::size_t piece) { (*static_cast<Work*>(erased))(piece); },
                &work, board_.next.load()} {
    board_.job = &posted_;
  }

  shared_job(const shared_job&) = delete;
  shared_job& operator=(const shared_job&) = delete;

  ~shared_job() {
    stop();
    board_.taken.store(false);
  }

  /// Has workers get ready for pieces that will open soon.
  void summon() {
    if (watched_board_) workers().recruit();
  }

  /// Lets the first `pieces` be worked on, or as many of them as the window holds.
  void open(std::size_t pieces) {
    pieces = std::min(pieces, finished_ + posted_job::window);
    if (pieces <= opened_) return;
    opened_ = pieces;
    board_.open.store(posted_.first_ticket + pieces);
    summon();
  }

  bool has_work() const { return board_.has_work(); }

  /// Does one open piece on this thread, if any is waiting.
  bool work_once() { return board_.work_once(); }

  /// How many pieces from the start are all done. Their results are visible to the caller. If a
  /// piece threw, this stops the job and throws the same.
  std::size_t finished() {
    collect();
    if (!posted_.failed.load()) return finished_;
    stop();
    std::rethrow_exception(posted_.failure);
  }

  /// The workers that can take a piece now.
  std::size_t helpers() const { return watched_board_ ? workers().on_duty() : 0; }

 private:
  /// Null if there is no memory for the pool, and then the caller works alone.
  static job_board* take_board() {
    try {
      return workers().take_board();
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  }

  std::size_t collect() {
    while (finished_ < opened_) {
      std::atomic<bool>& flag = posted_.done[finished_ % posted_job::window];
      if (!flag.load(std::memory_order_acquire)) break;
      flag.store(false, std::memory_order_relaxed);
      ++finished_;
    }
    return finished_;
  }

  /// Withdraws the pieces that nobody has started, and waits for the rest.
  void stop() {
    const std::size_t started = board_.next.exchange(board_.open.load()) - posted_.first_ticket;
    opened_ = std::min(opened_, started);
    for (poller straggler; collect() < opened_;) straggler.pause_or_nap();
  }

  job_board own_board_;
  job_board* watched_board_;
  job_board& board_;
  std::size_t opened_ = 0;
  std::size_t finished_ = 0;
  posted_job posted_;
};

/// Calls `body(first, count)` for runs of `grain` that together make `total`, on any threads.
template <std::invocable<std::size_t, std::size_t> Body>
void parallel_for(std::size_t total, std::size_t grain, const Body& body) {
  auto work = [&](std::size_t piece) {
    body(piece * grain, std::min(grain, total - piece * grain));
  };
  const std::size_t pieces = divide_up(total, grain);
  shared_job job(work);
  for (poller idle; job.finished() < pieces;) {
    job.open(pieces);
    job.work_once() ? idle.reset() : idle.pause_or_nap();
  }
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
