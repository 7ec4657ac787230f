// The CUDA driver's entry points, and the one check of their results.
//
// The library calls the driver rather than the runtime for two reasons: the driver answers
// questions about a pointer without being started, and a failure that the library handles does not
// replace the error that the user has yet to read with cudaGetLastError.
#pragma once

#include <thrust_like/detail/immortal.h>
#include <thrust_like/system/error.h>

#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <memory>
#include <string>
#include <system_error>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

class cuda_error_category : public std::error_category {
 public:
  const char* name() const noexcept override { return "cuda"; }
  std::string message(int code) const override {
    const auto status = static_cast<cudaError_t>(code);
    return formatted("%s (%s)", cudaGetErrorString(status), cudaGetErrorName(status));
  }
};

}  // namespace detail

/// The category of a `system_error` from CUDA.
inline const std::error_category& cuda_category() {
  return detail::immortal<detail::cuda_error_category>();
}

namespace detail {

[[noreturn]] inline void throw_cuda_error(int status, const char* call) {
  throw system_error({status, cuda_category()}, call);
}

/// Takes a `cudaError_t` or a `CUresult`, which number their errors alike.
inline void check(int status, const char* call) {
  if (status != 0) throw_cuda_error(status, call);
}

/// For the few calls that only the runtime has. It does not leave their failure pending as well,
/// unless that has replaced an error of the user's.
template <class Call>
void check_runtime(Call call, const char* name) {
  const bool was_clear = cudaPeekAtLastError() == cudaSuccess;
  const cudaError_t status = call();
  if (status != cudaSuccess && was_clear) cudaGetLastError();
  check(status, name);
}

/// The base of a table of entry points.
class driver_library {
  // With no driver, or one that is too old, a call reports that like any other failure.
  template <class... Arguments>
  static CUresult missing(Arguments... /*unused*/) {
    return CUDA_ERROR_NOT_INITIALIZED;
  }

  struct symbol {
    void* address;

    template <class... Arguments>
    using function = CUresult (*)(Arguments...);

    template <class... Arguments>
    operator function<Arguments...>() const {
      return address ? reinterpret_cast<function<Arguments...>>(address) : missing<Arguments...>;
    }
  };

  void* library_;

 public:
  explicit driver_library(void* library = dlopen("libcuda.so.1", RTLD_LAZY)) : library_(library) {}

 protected:
  [[gnu::noinline]] symbol find(const char* name) const {
    return {library_ ? dlsym(library_, name) : nullptr};
  }
};

struct driver_api : driver_library {
  using driver_library::driver_library;

  const PFN_cuCtxGetCurrent_v4000 context_current = find("cuCtxGetCurrent");
  const PFN_cuCtxGetDevice_v2000 context_device = find("cuCtxGetDevice");
  const PFN_cuCtxGetId_v12000 context_get_id = find("cuCtxGetId");
  const PFN_cuCtxPopCurrent_v4000 context_pop = find("cuCtxPopCurrent_v2");
  const PFN_cuCtxPushCurrent_v4000 context_push = find("cuCtxPushCurrent_v2");
  const PFN_cuCtxSynchronize_v2000 context_synchronize = find("cuCtxSynchronize");
  const PFN_cuDeviceGetAttribute_v2000 device_attribute = find("cuDeviceGetAttribute");
  const PFN_cuDeviceGetCount_v2000 device_count = find("cuDeviceGetCount");
  const PFN_cuDevicePrimaryCtxGetState_v7000 primary_state = find("cuDevicePrimaryCtxGetState");
  const PFN_cuDevicePrimaryCtxRelease_v11000 primary_release = find("cuDevicePrimaryCtxRelease_v2");
  const PFN_cuDevicePrimaryCtxRetain_v7000 primary_retain = find("cuDevicePrimaryCtxRetain");
  const PFN_cuEventCreate_v2000 event_create = find("cuEventCreate");
  const PFN_cuEventDestroy_v4000 event_destroy = find("cuEventDestroy_v2");
  const PFN_cuEventQuery_v2000 event_query = find("cuEventQuery");
  const PFN_cuEventRecord_v2000 event_record = find("cuEventRecord");
  const PFN_cuEventSynchronize_v2000 event_synchronize = find("cuEventSynchronize");
  const PFN_cuMemAlloc_v3020 memory_allocate = find("cuMemAlloc_v2");
  const PFN_cuMemAllocFromPoolAsync_v11020 pool_allocate = find("cuMemAllocFromPoolAsync");
  const PFN_cuMemAllocManaged_v6000 managed_allocate = find("cuMemAllocManaged");
  const PFN_cuMemFree_v3020 memory_free = find("cuMemFree_v2");
  const PFN_cuMemFreeAsync_v11020 memory_free_async = find("cuMemFreeAsync");
  const PFN_cuMemFreeHost_v2000 host_free = find("cuMemFreeHost");
  const PFN_cuMemHostAlloc_v2020 host_allocate = find("cuMemHostAlloc");
  const PFN_cuMemHostGetDevicePointer_v3020 host_on_device = find("cuMemHostGetDevicePointer_v2");
  const PFN_cuMemHostRegister_v6050 host_register = find("cuMemHostRegister_v2");
  const PFN_cuMemHostUnregister_v4000 host_unregister = find("cuMemHostUnregister");
  const PFN_cuMemPoolCreate_v11020 pool_create = find("cuMemPoolCreate");
  const PFN_cuMemPoolGetAttribute_v11020 pool_attribute = find("cuMemPoolGetAttribute");
  const PFN_cuMemPoolSetAttribute_v11020 pool_set_attribute = find("cuMemPoolSetAttribute");
  const PFN_cuMemPoolTrimTo_v11020 pool_trim = find("cuMemPoolTrimTo");
  const PFN_cuMemPrefetchAsync_v8000 prefetch_async = find("cuMemPrefetchAsync");
  const PFN_cuMemRangeGetAttribute_v8000 range_attribute = find("cuMemRangeGetAttribute");
  const PFN_cuMemcpy2DAsync_v3020 memcpy_2d_async = find("cuMemcpy2DAsync_v2");
  const PFN_cuMemcpyAsync_v4000 memcpy_async = find("cuMemcpyAsync");
  const PFN_cuMemsetD8Async_v3020 memset_8_async = find("cuMemsetD8Async");
  const PFN_cuMemsetD16Async_v3020 memset_16_async = find("cuMemsetD16Async");
  const PFN_cuMemsetD32Async_v3020 memset_32_async = find("cuMemsetD32Async");
  const PFN_cuPointerGetAttributes_v7000 pointer_attributes = find("cuPointerGetAttributes");
  const PFN_cuStreamBatchMemOp_v11070 stream_operations = find("cuStreamBatchMemOp_v2");
  const PFN_cuStreamCreate_v2000 stream_create = find("cuStreamCreate");
  const PFN_cuStreamDestroy_v4000 stream_destroy = find("cuStreamDestroy_v2");
  const PFN_cuStreamGetCtx_v9020 stream_context = find("cuStreamGetCtx");
  const PFN_cuStreamGetCtx_v12050 stream_contexts = find("cuStreamGetCtx_v2");
  const PFN_cuStreamGetFlags_v5050 stream_flags = find("cuStreamGetFlags");
  const PFN_cuStreamGetId_v12000 stream_get_id = find("cuStreamGetId");
  const PFN_cuStreamIsCapturing_v10000 stream_is_capturing = find("cuStreamIsCapturing");
  const PFN_cuStreamQuery_v2000 stream_query = find("cuStreamQuery");
  const PFN_cuStreamSynchronize_v2000 stream_synchronize = find("cuStreamSynchronize");
  const PFN_cuStreamWaitEvent_v3020 stream_wait_event = find("cuStreamWaitEvent");
  const PFN_cuThreadExchangeStreamCaptureMode_v10010 exchange_capture_mode =
      find("cuThreadExchangeStreamCaptureMode");
};

/// A child that is forked once CUDA has started must not call it, and so has no driver.
struct loaded_driver {
  driver_api api;
  std::atomic<bool> started_at_fork = false;
  bool lost_to_fork = false;

  loaded_driver() {
    static loaded_driver* renewed = nullptr;
    renewed = this;
    const auto before = [] {
      CUcontext current = nullptr;
      if (renewed->api.context_current(&current) == CUDA_SUCCESS) renewed->started_at_fork = true;
    };
    pthread_atfork(before, nullptr, [] {
      renewed->lost_to_fork = renewed->started_at_fork;
      if (renewed->lost_to_fork) std::construct_at(&renewed->api, nullptr);
    });
  }
};

inline const driver_api& driver() { return immortal<loaded_driver>().api; }

// Loading the driver does not start it. At first use, it would crash a child that another thread
// forks in the meantime, or deadlock with a plugin that calls the library as it is loaded.
THRUST_LIKE_INITIALISED_FIRST inline const made_at_load<loaded_driver> driver_at_load;

inline void require_no_fork() {
  if (!immortal<loaded_driver>().lost_to_fork) return;
  throw_cuda_error(cudaErrorInitializationError, "the process was forked after CUDA had started");
}

inline CUdeviceptr driver_address(const void* address) {
  return reinterpret_cast<CUdeviceptr>(address);
}

}  // namespace detail
}  // namespace THRUST_LIKE_NAMESPACE
