// Reaches a device by its number, and a kernel on it, without changing the thread's CUDA state.
#pragma once

#include <thrust_like/system/cuda/info_driver.h>
#include <thrust_like/system/cuda/scope.h>

#include <thread>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Holds the context that stands for a device: the current one if it is on that device, else the
/// primary one, which is started if need be and then ends with this object.
class device_context {
 public:
  explicit device_context(CUdevice device) : device_(device), handle_(current_context_on(device)) {
    if (handle_) return;
    started_ = !primary_is_active(device);
    handle_ = fetch("cuDevicePrimaryCtxRetain", driver().primary_retain, device);
    retained_ = true;
  }
  device_context(const device_context&) = delete;
  device_context& operator=(const device_context&) = delete;
  ~device_context() {
    if (retained_) driver().primary_release(device_);
  }

  CUcontext get() const { return handle_; }

  /// Lets a context that this object started live on, as one that the runtime starts does.
  void keep() {
    if (started_) retained_ = false;
  }

 private:
  relaxed_capture relaxed_;
  CUdevice device_;
  CUcontext handle_;
  bool started_ = false;
  bool retained_ = false;
};

/// Makes a device's context current, and finds a kernel in it. The context outlasts this object,
/// since more questions and a launch are likely to follow.
class loaded_kernel {
 public:
  loaded_kernel(const void* symbol, CUdevice device) : context_(device), switched_(context_.get()) {
    context_.keep();
    // Only the runtime knows the symbol, and its failure would replace this thread's pending error.
    cudaError_t status = cudaSuccess;
    const auto look_up = [&] {
      const relaxed_capture relaxed;
      const context_switch switched(context_.get());
      status = cudaGetFuncBySymbol(&function_, symbol);
      if (status != cudaSuccess) cudaGetLastError();  // the exception reports it
    };
    if (cudaPeekAtLastError() == cudaSuccess) {
      look_up();
    } else {
      std::thread(look_up).join();
    }
    check(status, "cudaGetFuncBySymbol");
  }

  CUfunction get() const { return function_; }

 private:
  device_context context_;
  context_switch switched_;
  CUfunction function_ = nullptr;
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
