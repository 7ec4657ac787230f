// Queues a whole transfer on its stream at once, behind gates that the pacer opens.
//
// The device's scheduler cannot see what a gate waits for, so staging that two streams shared
// could deadlock them. Each stream with such transfers therefore has a lane: a ring and a pair of
// counts of its own. Its transfers take turns on them, as they do on the stream.
#pragma once

#include <thrust_like/transfer/lane_turn.h>
#include <thrust_like/transfer/pacer.h>
#include <thrust_like/transfer/ring_tuning.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// A pair of counts goes from lane to lane and is never reset, because a stream may still be
/// reading it for a gate that has opened.
struct numbered_gate {
  gate_counts counts;
  std::uint32_t last_count = 0;  // that any job on it uses
  numbered_gate* next_idle = nullptr;
};

/// One device's lanes. A lane lasts as long as a caller or an unfinished job holds it, and may end
/// on the pacer.
template <device_runtime Runtime>
class lane_directory {
 public:
  struct lane {
    lane(lane_directory& directory, std::uint64_t stream) : owner(directory), stream_id(stream) {}
    lane(const lane&) = delete;
    lane& operator=(const lane&) = delete;
    ~lane() { owner.close(*this); }

    lane_directory& owner;
    const std::uint64_t stream_id;
    std::mutex queueing;  // guards the rest, and keeps one transfer's commands together
    numbered_gate* gate = nullptr;
    typename staging_pool<Runtime>::slabs slabs;
  };

  explicit lane_directory(context_id context) : pool_(staging_pools<Runtime>::of(context)) {}

  staging_pool<Runtime>& pool() const { return pool_; }

  std::shared_ptr<lane> open(std::uint64_t stream_id) {
    std::shared_ptr<lane> opened;  // outlives the lock, which its end takes
    const std::scoped_lock lock(mutex_);
    if (const auto known = lanes_.find(stream_id); known != lanes_.end()) {
      opened = known->second.lock();
    }
    if (!opened) {
      opened = std::make_shared<lane>(*this, stream_id);
      lanes_.insert_or_assign(stream_id, opened);
    }
    return opened;
  }

  /// Null if no memory can be pinned.
  numbered_gate* take_gate() {
    std::unique_lock lock(mutex_);
    if (idle_gates_ == nullptr) {
      lock.unlock();
      std::list<pinned_slab<Runtime>> added;
      try {
        added.emplace_back(page_bytes);
      } catch (const std::bad_alloc&) {
        return nullptr;
      }
      lock.lock();
      auto* room = reinterpret_cast<numbered_gate*>(added.front().data());
      for (std::size_t at = 0; at < page_bytes / sizeof(numbered_gate); ++at) {
        // nvcc mistranslates a placement new of this over-aligned type.
        numbered_gate* gate = std::construct_at(room + at);
        gate->next_idle = std::exchange(idle_gates_, gate);
      }
      gate_pages_.splice(gate_pages_.end(), added);
    }
    return std::exchange(idle_gates_, idle_gates_->next_idle);
  }

 private:
  static constexpr std::size_t page_bytes = 16 * kib;

  void close(lane& closed) noexcept {
    pool_.end_reservation(closed.slabs);
    const std::scoped_lock lock(mutex_);
    if (closed.gate) closed.gate->next_idle = std::exchange(idle_gates_, closed.gate);
    const auto known = lanes_.find(closed.stream_id);
    if (known != lanes_.end() && known->second.expired()) lanes_.erase(known);
  }

  staging_pool<Runtime>& pool_;
  std::mutex mutex_;
  std::map<std::uint64_t, std::weak_ptr<lane>> lanes_;
  std::list<pinned_slab<Runtime>> gate_pages_;  // kept mapped, so a reset cannot fault the pacer
  numbered_gate* idle_gates_ = nullptr;
};

template <device_runtime Runtime>
class gated_turn final : public lane_turn {
 public:
  /// As `take_turn`.
  static std::unique_ptr<lane_turn> take(stream_order order, const transfer_shape& shape,
                                         std::size_t slabs) {
    const typename Runtime::scope scope(order.stream);
    detail::require_no_capture<Runtime>(scope.stream());
    transfer_limits::workers();  // a bad setting throws here, and not on the pacer
    if (!per_process<pacer<paced_job>>().start()) return nullptr;

    auto turn = std::make_unique<gated_turn>(*order.record, scope);
    lane& own = *turn->lane_;
    if (own.gate == nullptr) own.gate = own.owner.take_gate();
    if (own.gate == nullptr) return nullptr;
    if (slabs == 0) return turn;
    own.owner.pool().reserve(own.slabs, shape.bytes(), slabs);
    turn->ring_ = ring_view(own.slabs, slabs);
    if (turn->ring_.slab_bytes() < shape.element_bytes) return nullptr;
    return turn;
  }

  gated_turn(async_record& record, const typename Runtime::scope& scope)
      : record_(record),
        stream_(scope.stream()),
        lane_(per_context<directory>::of(scope.context()).open(Runtime::stream_id(stream_))),
        turn_(lane_->queueing) {}

  const ring_view& ring() const override { return ring_; }

  void queue_host_work(host_part part) override {
    const std::size_t pieces = part.pieces;
    submit(std::move(part), [&](const paced_job& job) {
      const std::uint32_t end = job.count_at(pieces);
      Runtime::queue_gate(stream_, lane_->gate->counts, end, end);
    });
  }

  void queue_transfer(const ring_layout& layout, run_on threads, stages stage) override {
    const std::size_t pieces = layout.pieces();
    const auto work = [layout, host = std::move(stage.host)](std::size_t piece) {
      staged_range range = layout.range(piece);
      host(range);
    };
    host_part part{work, pieces, layout.host_lead(), threads};
    if (layout.fits_one_chunk(min_waking_bytes) && detail::has_caught_up<Runtime>(stream_)) {
      return transfer_now(layout, part, stage);
    }
    submit(std::move(part), [&](const paced_job& job) {
      const auto gate = [&](std::size_t passed, std::size_t hosted) {
        const auto awaited = hosted > 0 ? std::optional(job.count_at(hosted)) : std::nullopt;
        Runtime::queue_gate(stream_, lane_->gate->counts, job.count_at(passed), awaited);
      };
      for (std::size_t piece = 0, run = 0; piece < pieces; piece += run) {
        run = planned_chunk(layout, piece);
        const std::size_t hosted = piece + run - std::min(piece + run, layout.device_lead());
        // Before a download's first chunk, a gate only gives the workers time to wake.
        if (piece > 0 || hosted > 0 || threads == run_on::any_thread) gate(piece, hosted);
        stage.device(layout.range(piece, run));
      }
      gate(pieces, layout.way() == direction::to_host ? pieces : 0);
    });
  }

 private:
  using directory = lane_directory<Runtime>;
  using lane = typename directory::lane;

  // Several times what the link takes over such a chunk.
  static constexpr std::chrono::microseconds longest_poll{60};

  /// For one short chunk on an idle stream, where gates and the pacer would take as long as the
  /// copy. The caller does the host's part, and sees the chunk arrive. If that is held up, as it
  /// may be by another stream's work, the pacer takes over the ring and whatever is left to do.
  void transfer_now(const ring_layout& layout, const host_part& part, const stages& stage) {
    const auto work_now = [&] {
      const auto run = [&](std::size_t first, std::size_t count) {
        for (std::size_t piece = first; piece < first + count; ++piece) part.work(piece);
      };
      part.threads == run_on::caller ? run(0, part.pieces)
                                     : detail::parallel_for(part.pieces, 1, run);
    };
    const bool upload = layout.way() == direction::to_device;
    if (upload) work_now();
    try {
      stage.device(layout.range(0, part.pieces));
      if (!arrives_soon()) {
        const host_part keeping_the_ring{[](std::size_t /*piece*/) {}, 1, 0, run_on::caller};
        return queue_host_work(upload ? keeping_the_ring : part);
      }
    } catch (...) {
      detail::wait_quietly<Runtime>(stream_);  // while the ring is still this turn's
      throw;
    }
    if (!upload) work_now();
  }

  bool arrives_soon() const {
    typename Runtime::event arrival;
    arrival.record(stream_);
    for (const auto deadline = host_clock::now() + longest_poll; host_clock::now() < deadline;) {
      if (arrival.done()) return true;
    }
    return false;
  }

  /// A chunk that is queued ahead cannot follow the host's pace. An upload's start short, since the
  /// link waits for the first, and grow as the workers gain on it. None takes over a quarter of the
  /// ring, or the two stages would wait for each other.
  static std::size_t planned_chunk(const ring_layout& layout, std::size_t piece) {
    const std::size_t ramp =
        layout.way() == direction::to_device ? std::max(layout.least_chunk(), piece) : SIZE_MAX;
    return std::min({layout.longest_chunk(piece), ramp, divide_up(layout.ring_pieces(), 4)});
  }

  /// Gives the pacer its job before `queue(job)` adds the first gate, as a stream whose queue is
  /// full blocks whoever adds to it.
  template <class Queue>
  void submit(host_part part, Queue queue) {
    numbered_gate& gate = *lane_->gate;
    const std::size_t pieces = part.pieces;
    const auto job =
        std::make_shared<paced_job>(std::move(part), gate.counts, gate.last_count + 1, lane_);
    record_.endings.emplace_back([job] {
      if (!per_process<pacer<paced_job>>().withdraw(*job)) throw_cancelled("the process's exit");
    });
    per_process<pacer<paced_job>>().submit(job);
    gate.last_count = job->count_at(pieces);
    try {
      queue(*job);
    } catch (...) {
      // A job that lacks some of its gates has to end within the turn. It would take the next one's
      // counts for its own, and write to the ring under it.
      detail::wait_quietly<Runtime>(stream_);
      per_process<pacer<paced_job>>().withdraw(*job);
      throw;
    }
  }

  async_record& record_;
  stream_handle stream_;
  std::shared_ptr<lane> lane_;
  std::scoped_lock<std::mutex> turn_;
  ring_view ring_;
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
