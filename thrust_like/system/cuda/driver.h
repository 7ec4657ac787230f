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

#include <string>
#include <system_error>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

class cuda_error_category : public std::error_category {
 public:
  const char* name() const noexcept override { return "cuda"; }
  std::string message(int code) const override {
    const auto status = static_cast<cudaError_t>(code);
    return std::string(cudaGetErrorString(status)) + " (" + cudaGetErrorName(status) + ")";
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

  void* library_ = dlopen("libcuda.so.1", RTLD_LAZY);

 protected:
  symbol find(const char* name) const { return {library_ ? dlsym(library_, name) : nullptr}; }
};

struct driver_api : driver_library {
  const PFN_cuCtxGetCurrent_v4000 context_current = find("cuCtxGetCurrent");
  const PFN_cuCtxGetId_v12000 context_get_id = find("cuCtxGetId");
  const PFN_cuCtxPopCurrent_v4000 context_pop = find("cuCtxPopCurrent_v2");
  const PFN_cuCtxPushCurrent_v4000 context_push = find("cuCtxPushCurrent_v2");
  const PFN_cuEventCreate_v2000 event_create = find("cuEventCreate");
  const PFN_cuEventDestroy_v4000 event_destroy = find("cuEventDestroy_v2");
  const PFN_cuEventQuery_v2000 event_query = find("cuEventQuery");
  const PFN_cuEventRecord_v2000 event_record = find("cuEventRecord");
  const PFN_cuEventSynchronize_v2000 event_synchronize = find("cuEventSynchronize");
  const PFN_cuMemAlloc_v3020 memory_allocate = find("cuMemAlloc_v2");
  const PFN_cuMemFree_v3020 memory_free = find("cuMemFree_v2");
  const PFN_cuMemHostRegister_v6050 host_register = find("cuMemHostRegister_v2");
  const PFN_cuMemHostUnregister_v4000 host_unregister = find("cuMemHostUnregister");
  const PFN_cuMemcpyAsync_v4000 memcpy_async = find("cuMemcpyAsync");
  const PFN_cuMemsetD8Async_v3020 memset_async = find("cuMemsetD8Async");
  const PFN_cuPointerGetAttributes_v7000 pointer_attributes = find("cuPointerGetAttributes");
  const PFN_cuStreamCreate_v2000 stream_create = find("cuStreamCreate");
  const PFN_cuStreamDestroy_v4000 stream_destroy = find("cuStreamDestroy_v2");
  const PFN_cuStreamGetCtx_v9020 stream_context = find("cuStreamGetCtx");
  const PFN_cuStreamIsCapturing_v10000 stream_is_capturing = find("cuStreamIsCapturing");
  const PFN_cuStreamSynchronize_v2000 stream_synchronize = find("cuStreamSynchronize");
  const PFN_cuThreadExchangeStreamCaptureMode_v10010 exchange_capture_mode =
      find("cuThreadExchangeStreamCaptureMode");
};

inline const driver_api& driver() { return immortal<driver_api>(); }

inline CUdeviceptr driver_address(const void* address) {
  return reinterpret_cast<CUdeviceptr>(address);
}

}  // namespace detail
}  // namespace THRUST_LIKE_NAMESPACE
