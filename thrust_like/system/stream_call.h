// One library call's use of one stream.
#pragma once

#include <thrust_like/system/device_runtime.h>

#include <cstddef>

namespace THRUST_LIKE_NAMESPACE::detail {

/// When a call's work happens. A policy gives one; the default is that of a call without a policy.
struct stream_order {
  stream_handle stream = nullptr;  // null for the default stream
  bool waits = true;               // whether the call returns only when its work is done
  bool orders_host_work = false;   // whether work that needs no device still follows the stream
  const void* resident = nullptr;  // if set, the stream is the default one of its device

  stream_order blocking() const { return {stream, true, orders_host_work, resident}; }
};

/// Starts the device, and queues work in a `stream_order`. If the order waits and the stream
/// cannot be waited for, because it is being captured, the constructor throws.
template <device_runtime Runtime>
class stream_call {
 public:
  explicit stream_call(stream_order order = {})
      : scope_(order.stream, order.resident), waits_(order.waits) {
    if (waits_) Runtime::require_waitable(stream());
  }

  context_id context() const { return scope_.context(); }
  stream_handle stream() const { return scope_.stream(); }

  void queue_copy(void* to, const void* from, std::size_t bytes) const {
    Runtime::queue_copy(stream(), to, from, bytes);
  }

  void queue_set(void* to, std::byte value, std::size_t bytes) const {
    Runtime::queue_set(stream(), to, value, bytes);
  }

  template <class Kernel>
  void launch(std::size_t blocks, const Kernel& kernel) const {
    Runtime::launch(stream(), blocks, kernel);
  }

  bool waits() const { return waits_; }

  /// Waits for everything on the stream, unless the order says not to.
  void wait() const {
    if (waits_) Runtime::synchronize(stream());
  }

  void copy(void* to, const void* from, std::size_t bytes) const {
    queue_copy(to, from, bytes);
    wait();
  }

 private:
  typename Runtime::scope scope_;
  bool waits_;
};

/// Comes before work on the host alone.
template <device_runtime Runtime>
void begin_host_work(stream_order order) {
  if (order.orders_host_work) stream_call<Runtime>(order.blocking()).wait();
}

/// The order for a kernel or a memset on the memory that `facts` describe. Only its own device is
/// sure to reach it, so if that is not the device of `order`, this waits and moves over.
template <device_runtime Runtime>
stream_order order_beside(stream_order order, const pointer_facts& facts) {
  if (facts.kind != memory_kind::device || facts.context == no_context) return order;
  if (typename Runtime::scope(order.stream, order.resident).context() == facts.context)
    return order;
  stream_call<Runtime>(order.blocking()).wait();
  return {.resident = facts.base};
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
