// The CUDA system: its memory, plus streams and events.
#pragma once

#include <thrust_like/system/cuda/memory.h>

#include <cstddef>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Created when it is first recorded.
class cuda_event {
 public:
  cuda_event() = default;
  cuda_event(const cuda_event&) = delete;
  cuda_event& operator=(const cuda_event&) = delete;
  ~cuda_event() {
    if (handle_) driver().event_destroy(handle_);
  }

  void record(CUstream stream) {
    if (!handle_) check(driver().event_create(&handle_, CU_EVENT_DISABLE_TIMING), "cuEventCreate");
    check(driver().event_record(handle_, stream), "cuEventRecord");
  }

  bool done() const {
    const CUresult status = driver().event_query(handle_);
    if (status == CUDA_ERROR_NOT_READY) return false;
    check(status, "cuEventQuery");
    return true;
  }

  void wait() const { check(driver().event_synchronize(handle_), "cuEventSynchronize"); }

 private:
  CUevent handle_ = nullptr;
};

struct cuda_runtime : cuda_memory {
  using stream_handle = cudaStream_t;
  using scope = cuda_scope;
  using event = cuda_event;

  static CUstream create_stream() {
    CUstream stream = nullptr;
    check(driver().stream_create(&stream, CU_STREAM_NON_BLOCKING), "cuStreamCreate");
    return stream;
  }

  static void destroy_stream(CUstream stream) noexcept { driver().stream_destroy(stream); }

  static void queue_copy(CUstream stream, void* to, const void* from, std::size_t bytes) {
    check(driver().memcpy_async(driver_address(to), driver_address(from), bytes, stream),
          "cuMemcpyAsync");
  }

  static void queue_set(CUstream stream, void* to, std::byte value, std::size_t bytes) {
    check(
        driver().memset_async(driver_address(to), static_cast<unsigned char>(value), bytes, stream),
        "cuMemsetD8Async");
  }

  static void require_waitable(CUstream stream) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    check(driver().stream_is_capturing(stream, &status), "cuStreamIsCapturing");
    if (status != CU_STREAM_CAPTURE_STATUS_NONE) {
      throw_cuda_error(cudaErrorStreamCaptureUnsupported, "a call that blocks");
    }
  }

  static void synchronize(CUstream stream) {
    check(driver().stream_synchronize(stream), "cuStreamSynchronize");
  }
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
