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

// Marks what runs only on the device system. Calling host code from it is an error, where nvcc only
// warns of that in a host-device function.
#if defined(__CUDACC__) && !defined(THRUST_LIKE_CPU_DEVICE)
#define THRUST_LIKE_DEVICE __device__
#else
#define THRUST_LIKE_DEVICE
#endif

// Precedes a host-device template whose arguments may be usable on one side only. It turns off
// nvcc's check in both directions, so keep it to functions that only forward a call.
#ifdef __NVCC__
#define THRUST_LIKE_CALLS_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
#define THRUST_LIKE_CALLS_EITHER_SIDE
#endif

// Marks a class whose values should not be dropped. nvcc would warn of every assignment to one, so
// the functions that give them say the same.
#ifdef __NVCC__
#define THRUST_LIKE_NODISCARD_TYPE
#else
#define THRUST_LIKE_NODISCARD_TYPE [[nodiscard]]
#endif

// Marks state of which the process has one copy, even where shared libraries hide their symbols.
// Vectors, streams and futures that pass between the libraries depend on it.
#define THRUST_LIKE_PROCESS_WIDE [[gnu::visibility("default")]]

// Marks such a variable that is initialised before any of the user's, in whatever file.
#define THRUST_LIKE_INITIALISED_FIRST [[gnu::init_priority(101)]] THRUST_LIKE_PROCESS_WIDE

// Enclose code whose implicit conversions are the ones that the caller asked for.
#define THRUST_LIKE_BEGIN_CALLERS_CONVERSIONS                                       \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wconversion\"") \
      _Pragma("GCC diagnostic ignored \"-Wfloat-conversion\"")                      \
          _Pragma("GCC diagnostic ignored \"-Wsign-compare\"")                      \
              _Pragma("GCC diagnostic ignored \"-Wsign-conversion\"")
#define THRUST_LIKE_END_CALLERS_CONVERSIONS _Pragma("GCC diagnostic pop")
