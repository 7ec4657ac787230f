// Asynchronous copies from global to shared memory, by the cp.async instruction of sm_80 and up.
#pragma once

#include <thrust_like/block/group.h>
#include <thrust_like/block/split.h>

#include <cstddef>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Names the copies that one thread started between two calls of `commit_async`.
using async_ticket = unsigned char;

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800

template <unsigned Bytes>
__device__ __forceinline__ void cp_async(void* to, const void* from) {
  const auto shared = static_cast<unsigned>(__cvta_generic_to_shared(to));
  const auto global = __cvta_generic_to_global(from);
  if constexpr (Bytes == 16) {  // the only size that may bypass the L1 cache
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared), "l"(global) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared), "l"(global), "n"(Bytes)
                 : "memory");
  }
}

/// Starts a copy between two ends whose distance is a multiple of `Piece`.
template <unsigned Piece, unsigned Alignment, unsigned Unit, class Index>
__device__ __forceinline__ void start_pieces(thread_place<Index> place, unsigned char* to,
                                             const unsigned char* from, unsigned bytes) {
  const auto split = split_range<Piece, Alignment>(to, bytes);
  const auto end = static_cast<Index>(split.piece_offset(split.pieces));
  THRUST_LIKE_ROLLED
  for (Index at = split.head + place.rank * Piece; at < end; at += place.size * Piece) {
    cp_async<Piece>(to + at, from + at);
  }
  if constexpr (Unit >= 4 && Unit < Piece) {
    split.template for_each_edge<Unit>(place,
                                       [=](std::size_t at) { cp_async<Unit>(to + at, from + at); });
  } else {
    detail::copy_edges<Unit>(place, to, from, split);
  }
}

/// Starts the copy and returns true, or returns false if the hardware cannot make it.
/// Both addresses are multiples of `Alignment`, and `bytes` is one of `Unit`.
template <unsigned Alignment, unsigned Unit = Alignment, class Index>
__device__ __forceinline__ bool try_start_async(thread_place<Index> place, void* destination,
                                                const void* source, std::size_t bytes) {
  auto* to = static_cast<unsigned char*>(destination);
  const auto* from = static_cast<const unsigned char*>(source);
  const unsigned shift = misalignment<vector_bytes, Alignment>(low_bits(from) - low_bits(to));
  if (!__isShared(to) || !__isGlobal(from) || shift % 4 != 0) return false;
  if (shift == 0) {
    start_pieces<vector_bytes, Alignment, Unit>(place, to, from, static_cast<unsigned>(bytes));
  } else {
    start_pieces<4, Alignment, Unit>(place, to, from, static_cast<unsigned>(bytes));
  }
  return true;
}

/// Waits for every copy that the thread has started. Earlier ones are seldom the last to arrive.
__device__ __forceinline__ void wait_for_all_async() {
  asm volatile("cp.async.wait_all;" ::: "memory");
}

/// The hardware waits for "all but my latest n commits", so to wait for one copy and leave later
/// ones running, a thread must count its commits, and only shared memory outlives a call. Each
/// thread alone reads and writes its byte. Only differences are used, so it needs no first value.
__device__ inline volatile async_ticket& commit_count() {
  constexpr unsigned most_threads = 1024;
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): shared memory is never initialised
  __shared__ async_ticket counts[most_threads];
  return counts[block::block_group::thread_index()];
}

__device__ __forceinline__ async_ticket commit_async() {
  asm volatile("cp.async.commit_group;" ::: "memory");
  const auto ticket = static_cast<async_ticket>(commit_count() + 1);
  commit_count() = ticket;
  return ticket;
}

/// Counting too few later commits (the caller's own, a wrapped count, or more than `MostLater`)
/// only makes the wait longer.
template <unsigned MostLater = 3>
__device__ __forceinline__ void wait_for_all_but(unsigned later) {
  if constexpr (MostLater > 0) {
    if (later < MostLater) return wait_for_all_but<MostLater - 1>(later);
  }
  asm volatile("cp.async.wait_group %0;" ::"n"(MostLater) : "memory");
}

__device__ __forceinline__ void wait_async(async_ticket ticket) {
  wait_for_all_but(static_cast<async_ticket>(commit_count() - ticket));
}

#else

template <unsigned Alignment, unsigned Unit = Alignment, class Index>
THRUST_LIKE_INLINE bool try_start_async(thread_place<Index> /*place*/, void* /*destination*/,
                                        const void* /*source*/, std::size_t /*bytes*/) {
  return false;
}

THRUST_LIKE_INLINE void wait_for_all_async() {}

THRUST_LIKE_INLINE async_ticket commit_async() { return 0; }

THRUST_LIKE_INLINE void wait_async(async_ticket /*ticket*/) {}

#endif

}  // namespace THRUST_LIKE_NAMESPACE::detail
