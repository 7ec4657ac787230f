// Reaches a kernel on a device without changing the thread's CUDA state.
#pragma once

#include <thrust_like/system/cuda/info_driver.h>
#include <thrust_like/system/cuda/scope.h>

#include <thread>

namespace THRUST_LIKE_NAMESPACE::detail {

// Only the runtime knows a kernel's symbol, and each shared library may have a runtime of its own.
// So these are hidden, as is everything between them and the user's call.

[[gnu::visibility("hidden")]] inline CUfunction function_of(const void* symbol, CUcontext context) {
  CUfunction function = nullptr;
  cudaError_t status = cudaSuccess;
  const auto look_up = [&] {
    const relaxed_capture relaxed;
    const context_switch switched(context);
    status = cudaGetFuncBySymbol(&function, symbol);
  };
  const auto call = [&] {
    // A failure would replace this thread's pending error.
    cudaPeekAtLastError() == cudaSuccess ? look_up() : std::thread(look_up).join();
    return status;
  };
  detail::check_runtime(call, "cudaGetFuncBySymbol");
  return function;
}

struct kernel_at {
  const void* symbol;
  decltype(&function_of) look_up;
};

template <class... Parameters>
[[gnu::visibility("hidden")]] kernel_at subject_of(void (*kernel)(Parameters...)) {
  return {reinterpret_cast<const void*>(kernel), function_of};
}

/// Makes a device's context current, and finds a kernel in it. The context outlasts this object,
/// since more questions and a launch are likely to follow.
class loaded_kernel {
 public:
  loaded_kernel(kernel_at kernel, CUdevice device) : context_(device), switched_(context_.get()) {
    context_.keep();
    function_ = kernel.look_up(kernel.symbol, context_.get());
  }

  CUfunction get() const { return function_; }

 private:
  device_context context_;
  context_switch switched_;
  CUfunction function_ = nullptr;
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
