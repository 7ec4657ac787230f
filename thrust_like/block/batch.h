// The loop that shares items among a group and keeps several loads in flight in each thread.
#pragma once

#include <thrust_like/block/group.h>
#include <thrust_like/block/word.h>

#include <cstddef>
#include <cstring>
#include <new>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Room for a trivially copyable `T`, which need not have a default constructor or assignment.
template <class T>
union slot {
  // A register that is only ever set under a condition counts as in use from the kernel's start.
  THRUST_LIKE_INLINE slot() { std::memset(static_cast<void*>(this), 0, sizeof(slot)); }

  T value;
};

/// Does `mover.store(i, mover.load(i))` for up to `InFlight` items, `stride` apart from `first` on
/// and fewer than `left` past it, with all the loads before any store. `left` is not zero.
template <unsigned InFlight, class Count, class Mover>
THRUST_LIKE_INLINE void move_batch(std::size_t first, Count stride, Count left, Mover& mover) {
  using loaded = decltype(mover.load(0));
  slot<loaded> batch[InFlight];
  THRUST_LIKE_UNROLLED
  for (unsigned k = 0; k < InFlight; ++k) {
    void* room = &batch[k];
    if (k == 0 || k * stride < left) ::new (room) loaded(mover.load(first + k * stride));
  }
  THRUST_LIKE_UNROLLED
  for (unsigned k = 0; k < InFlight; ++k) {
    mover.store(first + k * stride, batch[k].value);
    if ((k + 1) * stride >= left) return;
  }
}

/// Moves each item below `count` once, neighbours in neighbouring threads. With `LookAhead`, a
/// thread also calls `mover.prefetch(i)` for the batch after the one that it is moving, unless the
/// grid fills the GPU: memory is busy enough then, and prefetches cost long copies a tenth.
template <unsigned InFlight, bool LookAhead = false, class Index, class Mover>
THRUST_LIKE_INLINE void move_in_batches(thread_place<Index> place, std::size_t count, Mover mover) {
  const std::size_t stride = place.size;
  THRUST_LIKE_ROLLED
  for (std::size_t first = place.rank; first < count; first += InFlight * stride) {
    const std::size_t left = count - first;
    // Placed after the loads, the prefetches would be scheduled after the wait for them.
    if constexpr (LookAhead) {
      THRUST_LIKE_UNROLLED
      for (unsigned k = InFlight; k < 2 * InFlight; ++k) {
        if (few_blocks_resident() && k * stride < left) mover.prefetch(first + k * stride);
      }
    }
    detail::move_batch<InFlight>(first, stride, left, mover);
  }
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
