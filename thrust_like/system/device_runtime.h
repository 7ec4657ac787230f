// Chooses the system behind `device_system_tag`.
#pragma once

#include <thrust_like/system/runtime.h>

#ifdef THRUST_LIKE_CPU_DEVICE
#include <thrust_like/system/cpu/runtime.h>
#else
#include <thrust_like/system/cuda/runtime.h>
#endif

namespace THRUST_LIKE_NAMESPACE::detail {

#ifdef THRUST_LIKE_CPU_DEVICE
using default_runtime = cpu_runtime;
#else
using default_runtime = cuda_runtime;
#endif
static_assert(device_runtime<default_runtime>);

template <>
struct runtime_of<device_system_tag> {
  using type = default_runtime;
};

using stream_handle = default_runtime::stream_handle;

}  // namespace THRUST_LIKE_NAMESPACE::detail
