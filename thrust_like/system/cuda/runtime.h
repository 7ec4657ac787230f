// The CUDA system: its memory, plus streams, events and kernels.
#pragma once

#include <thrust_like/system/cuda/launch.h>
#include <thrust_like/system/cuda/memory.h>

#include <cstddef>
#include <cstring>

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

class cuda_stream {
 public:
  cuda_stream() {
    check(driver().context_current(&context_), "cuCtxGetCurrent");
    check(driver().stream_create(&handle_, CU_STREAM_NON_BLOCKING), "cuStreamCreate");
  }
  cuda_stream(const cuda_stream&) = delete;
  cuda_stream& operator=(const cuda_stream&) = delete;
  ~cuda_stream() {
    if (id_of(context_) == life_) driver().stream_destroy(handle_);  // else a reset destroyed it
  }

  CUstream get() const { return handle_; }

 private:
  CUcontext context_ = nullptr;
  context_id life_ = id_of(nullptr);
  CUstream handle_ = nullptr;
};

struct cuda_runtime : cuda_memory {
  using stream_handle = cudaStream_t;
  using scope = cuda_scope;
  using event = cuda_event;
  using owned_stream = cuda_stream;

  static void queue_copy(CUstream stream, void* to, const void* from, std::size_t bytes) {
    check(driver().memcpy_async(driver_address(to), driver_address(from), bytes, stream),
          "cuMemcpyAsync");
  }

  static void queue_set(CUstream stream, void* to, std::byte value, std::size_t bytes) {
    check(
        driver().memset_async(driver_address(to), static_cast<unsigned char>(value), bytes, stream),
        "cuMemsetD8Async");
  }

  /// The driver reads a pageable source at the call, although earlier work on the stream may have
  /// yet to write it. Waiting first adds a twentieth to a tiny copy, so that sends a snapshot
  /// instead, and goes again if the source changed meanwhile.
  static void upload_pageable(CUstream stream, void* to, const void* from, std::size_t bytes) {
    std::byte snapshot[4096];
    const bool tiny = bytes <= sizeof snapshot;
    if (tiny) queue_copy(stream, to, std::memcpy(snapshot, from, bytes), bytes);
    synchronize(stream);
    if (tiny && std::memcmp(snapshot, from, bytes) == 0) return;
    queue_copy(stream, to, from, bytes);
    synchronize(stream);
  }

  template <class Kernel>
  static void launch(CUstream stream, std::size_t blocks, const Kernel& kernel) {
    detail::launch_blocks(stream, blocks, kernel);
  }

  static constexpr bool in_kernel() { return false; }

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
