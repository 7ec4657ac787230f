// What a route needs in order to queue its host stage. lane.h has the workings, which a file that
// makes no asynchronous call never instantiates.
#pragma once

#include <thrust_like/system/stream_call.h>
#include <thrust_like/transfer/stages.h>

#include <cstddef>
#include <functional>
#include <memory>

namespace THRUST_LIKE_NAMESPACE::detail {

/// The host's part in one queued transfer.
struct host_part {
  std::function<void(std::size_t piece)> work;  // which cannot throw, or call the device system
  std::size_t pieces;
  std::size_t lead;  // how many pieces it may be ahead of the stream
  run_on threads;
};

/// One call's turn on the lane of its stream. Queueing needs a scope on that stream. What the host
/// is to do outlives the call, so it must own whatever it needs.
class lane_turn {
 public:
  virtual ~lane_turn() = default;

  virtual const ring_view& ring() const = 0;
  /// `part` begins when the stream gets here, and the stream goes on when it is done.
  virtual void queue_host_work(host_part part) = 0;
  virtual void queue_transfer(const ring_layout& layout, run_on threads, stages stage) = 0;
};

/// Every `async_record` is one of these.
struct lane_record : async_record {
  std::unique_ptr<lane_turn> (*take_turn)(stream_order, const transfer_shape&, std::size_t slabs);
};

/// A turn with up to `slabs` of staging, or with none for work on the host alone. Null if the call
/// has to block: because the order says so, or because staging or a thread cannot be had. Throws if
/// the stream is being captured, since a graph would not replay the host's part.
inline std::unique_ptr<lane_turn> take_turn(stream_order order, const transfer_shape& shape,
                                            std::size_t slabs) {
  if (order.waits || order.record == nullptr) return nullptr;
  return static_cast<lane_record*>(order.record)->take_turn(order, shape, slabs);
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
