// Names what the calling thread is doing, for a profiler.
#pragma once

#include <thrust_like/detail/immortal.h>

#ifndef THRUST_LIKE_CPU_DEVICE
#include <nvtx3/nvToolsExt.h>
#endif

#include <atomic>

namespace THRUST_LIKE_NAMESPACE::detail {

#ifdef THRUST_LIKE_CPU_DEVICE

struct trace_range {
  explicit trace_range(const char* /*name*/) {}
};

#else

/// Only a child that was forked while NVTX was starting makes a second one. NVTX would have it wait
/// for ever, so it does without.
struct trace_domain {
  THRUST_LIKE_PROCESS_WIDE static inline std::atomic<bool> begun = false;

  bool usable = !begun.exchange(true);
  nvtxDomainHandle_t handle = usable ? nvtxDomainCreateA("thrust_like") : nullptr;
  // Each shared library has an NVTX of its own, and these keep all but one from starting.
  decltype(&nvtxDomainRangePushEx) push = nvtxDomainRangePushEx;
  decltype(&nvtxDomainRangePop) pop = nvtxDomainRangePop;
};

/// An NVTX range in the library's own domain. Without a profiler it costs a few branches.
class trace_range {
 public:
  explicit trace_range(const char* name) {
    if (!domain_.usable) return;
    nvtxEventAttributes_t range{};
    range.version = NVTX_VERSION;
    range.size = sizeof range;
    range.messageType = NVTX_MESSAGE_TYPE_ASCII;
    range.message.ascii = name;
    domain_.push(domain_.handle, &range);
  }
  trace_range(const trace_range&) = delete;
  trace_range& operator=(const trace_range&) = delete;
  ~trace_range() {
    if (domain_.usable) domain_.pop(domain_.handle);
  }

 private:
  const trace_domain& domain_ = immortal<trace_domain>();
};

#endif

}  // namespace THRUST_LIKE_NAMESPACE::detail
