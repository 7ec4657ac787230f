// The macros that every header uses.
#pragma once

#if __cplusplus < 202002L
#error "thrust_like needs C++20: compile with -std=c++20"
#endif

// Each device system has its own inline namespace, so that files built for different systems can
// share a program, and a vector passed between them is a link error rather than a wrong pointer.
#ifdef THRUST_LIKE_CPU_DEVICE
#define THRUST_LIKE_NAMESPACE thrust_like::inline on_cpu
#else
#define THRUST_LIKE_NAMESPACE thrust_like::inline on_cuda
#endif

#ifdef __CUDACC__
#define THRUST_LIKE_HOST_DEVICE __host__ __device__
#define THRUST_LIKE_INLINE __host__ __device__ __forceinline__
#else
#define THRUST_LIKE_HOST_DEVICE
#define THRUST_LIKE_INLINE inline
#endif

// Precedes a host-device template whose arguments may be usable on one side only. It turns off
// nvcc's check in both directions, so keep it to functions that only forward a call.
#ifdef __NVCC__
#define THRUST_LIKE_CALLS_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
#define THRUST_LIKE_CALLS_EITHER_SIDE
#endif
