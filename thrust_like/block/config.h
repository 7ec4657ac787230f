// The macros that only code inside kernels needs.
#pragma once

#include <thrust_like/detail/config.h>

// Declares a function object. Device code cannot call one that lives on the host.
#ifdef __CUDA_ARCH__
#define THRUST_LIKE_BLOCK_VERB __device__ constexpr
#else
#define THRUST_LIKE_BLOCK_VERB inline constexpr
#endif

// An array stays in registers only if every loop over it is unrolled. A loop around such loops is
// kept rolled, since unrolling it would cost registers and put no more loads in flight.
#ifdef __CUDA_ARCH__
#define THRUST_LIKE_UNROLLED _Pragma("unroll")
#define THRUST_LIKE_ROLLED _Pragma("unroll 1")
#else
#define THRUST_LIKE_UNROLLED
#define THRUST_LIKE_ROLLED
#endif
