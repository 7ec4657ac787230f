// The loop that shares items among a group and keeps several loads in flight in each thread.
#pragma once

#include <thrust_like/block/group.h>

#include <cstddef>
#include <cstring>
#include <new>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Room for a trivially copyable `T`, which need not have a default constructor or assignment.
template <class T>
union slot {
  THRUST_LIKE_INLINE slot() {  // NOLINT(modernize-use-equals-default): that would construct a T
#ifndef __CUDA_ARCH__
    // GCC cannot see that only a slot that was filled is read, and would warn.
    std::memset(static_cast<void*>(this), 0, sizeof(slot));
#endif
  }

  T value;
};

/// Does `mover.store(i, mover.load(i))` once for each `i` below `count`, neighbours in neighbouring
/// threads. `mover.advance(n)` moves the origin of `i` on, and is never asked to leave the range.
///
/// A thread makes `InFlight` loads before it stores any, and with `LookAhead` also calls
/// `mover.prefetch(i)` for its next batch. A last, partial batch is predicated rather than left to
/// a loop of its own, so that it too costs a single round trip to memory.
template <unsigned InFlight, bool LookAhead = false, class Index, class Mover>
THRUST_LIKE_INLINE void move_in_batches(thread_place<Index> place, std::size_t count, Mover mover) {
  if (place.rank >= count) return;
  using loaded = decltype(mover.load(0));
  const std::size_t stride = place.size;
  std::size_t left = count - place.rank;
  mover.advance(place.rank);
  THRUST_LIKE_ROLLED
  while (true) {
    // Placed after the loads, the prefetches would be scheduled after the wait for them.
    if constexpr (LookAhead) {
      THRUST_LIKE_UNROLLED
      for (unsigned k = InFlight; k < 2 * InFlight; ++k) {
        if (k * stride < left) mover.prefetch(k * stride);
      }
    }
    slot<loaded> batch[InFlight];
    THRUST_LIKE_UNROLLED
    for (unsigned k = 0; k < InFlight; ++k) {
      void* room = &batch[k];
      if (k == 0 || k * stride < left) ::new (room) loaded(mover.load(k * stride));
    }
    THRUST_LIKE_UNROLLED
    for (unsigned k = 0; k < InFlight; ++k) {
      mover.store(k * stride, batch[k].value);
      if ((k + 1) * stride >= left) return;
    }
    mover.advance(InFlight * stride);
    left -= InFlight * stride;
  }
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
