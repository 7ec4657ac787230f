// Names what the calling thread is doing, for a profiler.
#pragma once

#include <thrust_like/detail/config.h>

#ifndef THRUST_LIKE_CPU_DEVICE
#include <nvtx3/nvToolsExt.h>
#endif

namespace THRUST_LIKE_NAMESPACE::detail {

#ifdef THRUST_LIKE_CPU_DEVICE

struct trace_range {
  explicit trace_range(const char* /*name*/) {}
};

#else

/// An NVTX range in the library's own domain. Without a profiler it costs two untaken branches.
class trace_range {
 public:
  explicit trace_range(const char* name) {
    nvtxEventAttributes_t range{};
    range.version = NVTX_VERSION;
    range.size = sizeof range;
    range.messageType = NVTX_MESSAGE_TYPE_ASCII;
    range.message.ascii = name;
    nvtxDomainRangePushEx(domain(), &range);
  }
  trace_range(const trace_range&) = delete;
  trace_range& operator=(const trace_range&) = delete;
  ~trace_range() { nvtxDomainRangePop(domain()); }

 private:
  static nvtxDomainHandle_t domain() {
    static const auto created = nvtxDomainCreateA("thrust_like");
    return created;
  }
};

#endif

}  // namespace THRUST_LIKE_NAMESPACE::detail
