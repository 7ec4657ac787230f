// A place in a stream, which the host or another stream can wait for.
#pragma once

#include <thrust_like/system/stream_call.h>

namespace THRUST_LIKE_NAMESPACE::detail {

class marker {
  using runtime = default_runtime;

 public:
  /// The present end of `stream`, null for the default one.
  explicit marker(stream_handle stream) : marker(runtime::scope(stream)) {}

  /// Whether the place is in a graph that is being captured. The host cannot wait for such a one.
  bool captured() const { return captured_; }

  bool reached() const { return event_.done(); }
  void wait() const { event_.wait(); }

  /// Makes the work that is queued in `later` from now on follow this place.
  void precede(stream_order later) const {
    if (captured_ && later.waits) detail::refuse_capture<runtime>();
    const stream_call<runtime> call({later.stream, later.waits});
    // A graph cannot depend on work outside it, but it runs only after it has been captured.
    if (!captured_ && runtime::capturing(call.stream())) return wait();
    runtime::queue_wait(call.stream(), event_.get());
  }

 private:
  explicit marker(const runtime::scope& scope) : captured_(runtime::capturing(scope.stream())) {
    event_.record(scope.stream());
  }

  bool captured_;
  runtime::event event_;
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
