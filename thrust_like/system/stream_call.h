// One library call's use of one stream.
#pragma once

#include <thrust_like/system/device_runtime.h>
#include <thrust_like/system/error.h>

#include <concepts>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <vector>

namespace THRUST_LIKE_NAMESPACE::detail {

/// What the routes tell an asynchronous call about the work that they leave behind.
struct async_record {
  bool begun = false;                 // if not, an exception means that the call was refused
  stream_handle queued_on = nullptr;  // set while there is work that nobody has waited for
  std::vector<const void*> touched;   // an address in each block of memory that the work uses
  // For work on too many blocks to list, which lists a null address: whether it uses these bytes.
  std::function<bool(const void* first, std::size_t bytes)> touches;
  std::vector<std::shared_ptr<const void>> kept;  // what has to outlive the work
  // For when the stream has passed the work, or never will. Each returns once no thread touches
  // the user's memory for it, and throws if the work was cut short.
  std::vector<std::function<void()>> endings;
  std::vector<std::function<void()>> when_queued;  // for when the call has succeeded; cannot throw
};

/// When a call's work happens. A policy gives one; the default is that of a call without a policy.
struct stream_order {
  stream_handle stream = nullptr;  // null for the default stream
  bool waits = true;               // whether the call returns only when its work is done
  bool orders_host_work = false;   // whether work that needs no device still follows the stream
  const void* resident = nullptr;  // if set, the stream is the default one of its device
  async_record* record = nullptr;  // if set, the host's work may outlast the call too

  stream_order blocking() const { return {stream, true, orders_host_work, resident, record}; }
};

template <device_runtime Runtime>
[[noreturn]] void refuse_capture() {
  throw system_error(Runtime::capture_error(), "a call that cannot be part of a graph");
}

/// For work that the host waits for or takes part in. Needs a scope.
template <device_runtime Runtime>
void require_no_capture(stream_handle stream) {
  if (Runtime::capturing(stream)) detail::refuse_capture<Runtime>();
}

template <device_runtime Runtime>
bool being_captured(stream_order order) {
  return Runtime::capturing(typename Runtime::scope(order.stream, order.resident).stream());
}

/// For clearing up. If this fails, the device runs nothing any more.
template <device_runtime Runtime>
void wait_quietly(stream_handle stream) noexcept {
  try {
    const typename Runtime::scope scope(stream);
    if (!Runtime::capturing(scope.stream())) Runtime::synchronize(scope.stream());
  } catch (...) {  // NOLINT(bugprone-empty-catch): any other call reports that
  }
}

/// Starts the device, and queues work in a `stream_order`. If the order waits and the stream
/// cannot be waited for, because it is being captured, the constructor throws. If it waits, it also
/// does so when an exception passes, so that a call that fails leaves no work on the user's memory.
template <device_runtime Runtime>
class stream_call {
 public:
  explicit stream_call(stream_order order = {})
      : scope_(order.stream, order.resident), waits_(order.waits), record_(order.record) {
    // Asking throws for a stream that another's capture rules out, where using it would spoil that.
    // A graph would also outlive whatever the call keeps for its work.
    if (Runtime::capturing(stream()) && (waits_ || (record_ && !record_->kept.empty()))) {
      detail::refuse_capture<Runtime>();
    }
    if (record_ == nullptr) return;
    record_->begun = true;
    if (waits_) record_->queued_on = nullptr;
  }

  stream_call(const stream_call&) = delete;
  stream_call& operator=(const stream_call&) = delete;

  ~stream_call() {
    if (record_ && !waits_) record_->queued_on = stream();
    if (waits_ && std::uncaught_exceptions() > exceptions_) detail::wait_quietly<Runtime>(stream());
  }

  context_id context() const { return scope_.context(); }
  stream_handle stream() const { return scope_.stream(); }

  void queue_copy(void* to, const void* from, std::size_t bytes) const {
    Runtime::queue_copy(stream(), to, from, bytes);
  }

  template <std::unsigned_integral Word>
  void queue_set(void* to, Word value, std::size_t count) const {
    Runtime::queue_set(stream(), to, value, count);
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

  /// As `wait`, before the call has queued anything.
  void catch_up() const {
    if (waits_) Runtime::queue_implicit_waits(stream());
    wait();
  }

  void copy(void* to, const void* from, std::size_t bytes) const {
    queue_copy(to, from, bytes);
    wait();
  }

 private:
  typename Runtime::scope scope_;
  bool waits_;
  async_record* record_;
  int exceptions_ = std::uncaught_exceptions();
};

/// Whether nothing is left that new work on `stream` would have to follow. Needs a scope.
template <device_runtime Runtime>
bool has_caught_up(stream_handle stream) {
  Runtime::queue_implicit_waits(stream);
  return Runtime::idle(stream);
}

/// Whether the call has a future and its stream has caught up, so that the caller may touch the
/// user's memory at once. Throws for such a call if the stream is being captured.
template <device_runtime Runtime>
bool may_begin_now(stream_order order) {
  if (order.waits || order.record == nullptr) return false;
  const typename Runtime::scope scope(order.stream);
  detail::require_no_capture<Runtime>(scope.stream());
  return detail::has_caught_up<Runtime>(scope.stream());
}

/// Comes before work on the host alone.
template <device_runtime Runtime>
void begin_host_work(stream_order order) {
  if (order.orders_host_work) stream_call<Runtime>(order.blocking()).catch_up();
  if (order.record) order.record->begun = true;
}

/// The order for a kernel or a memset on the memory that `facts` describe. Only its own device is
/// sure to reach it, so if that is not the device of `order`, this waits and moves over.
template <device_runtime Runtime>
stream_order order_beside(stream_order order, const pointer_facts& facts) {
  if (facts.kind != memory_kind::device || facts.context == no_context) return order;
  if (typename Runtime::scope(order.stream, order.resident).context() == facts.context)
    return order;
  stream_call<Runtime>(order.blocking()).catch_up();
  return {.resident = facts.address};
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
