// The groups of threads that can share a copy, and the one way in which the verbs see them all.
#pragma once

#include <thrust_like/block/config.h>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE::detail {

template <class Group>
concept context_group = requires(Group& group) {
  { group.thread_index() } -> std::convertible_to<std::size_t>;
  { group.block_dimension() } -> std::convertible_to<std::size_t>;
  group.barrier();
};

template <class Group>
concept cooperative_group = requires(Group& group) {
  { group.thread_rank() } -> std::convertible_to<std::size_t>;
  { group.size() } -> std::convertible_to<std::size_t>;
  group.sync();
};

/// The calling thread's place in its group: `rank` is below `size`.
template <class Index>
struct thread_place {
  Index rank;
  Index size;
};

/// Keeps to 32 bits, and so to one register each, unless the group itself counts in more.
template <class Rank, class Size>
THRUST_LIKE_INLINE auto make_place(Rank rank, Size size) {
  using index = std::conditional_t<sizeof(Size) <= sizeof(unsigned), unsigned, std::size_t>;
  return thread_place<index>{static_cast<index>(rank), static_cast<index>(size)};
}

template <class Group>
THRUST_LIKE_INLINE auto place_in(Group& group) {
  if constexpr (context_group<Group>) {
    return detail::make_place(group.thread_index(), group.block_dimension());
  } else {
    return detail::make_place(group.thread_rank(), group.size());
  }
}

template <class Group>
THRUST_LIKE_INLINE void synchronize_group(Group& group) {
  if constexpr (context_group<Group>) {
    group.barrier();
  } else {
    group.sync();
  }
}

struct barrier_t {};
struct no_barrier_t {};

template <class Ending>
concept ending = std::same_as<Ending, barrier_t> || std::same_as<Ending, no_barrier_t>;

template <class Group, ending Ending>
THRUST_LIKE_INLINE void end_with(Group& group, Ending /*tag*/) {
  if constexpr (std::same_as<Ending, barrier_t>) detail::synchronize_group(group);
}

}  // namespace THRUST_LIKE_NAMESPACE::detail

namespace THRUST_LIKE_NAMESPACE::block {

/// A cooperative group, or any type with `thread_index()`, `block_dimension()` and `barrier()`.
template <class Group>
concept thread_group = detail::context_group<Group> || detail::cooperative_group<Group>;

/// As a verb's last argument, leaves out the barrier that it ends with.
THRUST_LIKE_BLOCK_VERB detail::no_barrier_t no_barrier{};

#ifdef __CUDACC__

/// All threads of the block, numbered in the order in which they form warps.
struct block_group {
  __device__ static unsigned thread_index() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  }
  __device__ static unsigned block_dimension() { return blockDim.x * blockDim.y * blockDim.z; }
  __device__ static void barrier() { __syncthreads(); }
};

/// All threads of the warp. The last warp of a block may have fewer than 32.
class warp_group {
 public:
  __device__ static unsigned thread_index() { return block_group::thread_index() % lanes; }
  __device__ static unsigned block_dimension() {
    const unsigned earlier = block_group::thread_index() - thread_index();
    const unsigned rest = block_group::block_dimension() - earlier;
    return rest < lanes ? rest : lanes;
  }
  __device__ static void barrier() { __syncwarp(~0U >> (lanes - block_dimension())); }

 private:
  static constexpr unsigned lanes = 32;
};

/// The block of the calling thread.
__device__ inline block_group this_block() { return {}; }

/// The warp of the calling thread.
__device__ inline warp_group this_warp() { return {}; }

#endif

}  // namespace THRUST_LIKE_NAMESPACE::block
