// Loads and stores of up to 16 aligned bytes of any type, and byte shifts in registers.
#pragma once

#include <thrust_like/block/config.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE::detail {

/// The bytes in the widest access that a thread can make.
inline constexpr unsigned vector_bytes = 16;

/// The bytes in a line of the GPU's caches, and in the parts of one that are read or written whole.
inline constexpr unsigned line_bytes = 128;
inline constexpr unsigned sector_bytes = 32;

// Device code cannot call std::min and std::max.
THRUST_LIKE_INLINE constexpr unsigned smaller_of(unsigned a, unsigned b) { return a < b ? a : b; }
THRUST_LIKE_INLINE constexpr unsigned larger_of(unsigned a, unsigned b) { return a < b ? b : a; }

/// `Count` registers. Byte 0 is the low byte of the first, as in memory.
template <unsigned Count>
struct words {
  std::uint32_t at[Count];
};

/// The registers that hold `Bytes` bytes.
template <unsigned Bytes>
using word = words<(Bytes + 3) / 4>;

using vector_words = word<vector_bytes>;

/// The low bits of an address, which are all that alignment depends on.
THRUST_LIKE_INLINE unsigned low_bits(const void* address) {
  return static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(address));
}

/// Tells the compiler that `address` is a multiple of `Bytes`. The host faults if it is not, as a
/// GPU would.
template <unsigned Bytes>
THRUST_LIKE_INLINE void* assume_aligned(const void* address) {
#ifndef __CUDA_ARCH__
  if (low_bits(address) % Bytes != 0) __builtin_trap();
#endif
  return __builtin_assume_aligned(address, Bytes);
}

// These two go through memcpy, which may alias any type. The stated alignment makes each one
// instruction, in the address space that the compiler finds for the pointer.

template <unsigned Bytes>
THRUST_LIKE_INLINE word<Bytes> load_aligned(const unsigned char* from) {
  word<Bytes> value{};
  std::memcpy(&value, assume_aligned<Bytes>(from), Bytes);
  return value;
}

template <unsigned Bytes, unsigned Count>
THRUST_LIKE_INLINE void store_aligned(unsigned char* to, const words<Count>& value) {
  static_assert(Bytes <= sizeof value);
  std::memcpy(assume_aligned<Bytes>(to), &value, Bytes);
}

/// Whether the grid is too small for other blocks to hide the latency of this one's loads.
THRUST_LIKE_INLINE bool few_blocks_resident() {
#ifdef __CUDA_ARCH__
  unsigned multiprocessors = 0;
  asm("mov.u32 %0, %%nsmid;" : "=r"(multiprocessors));
  return gridDim.x * gridDim.y * gridDim.z <= 4 * multiprocessors;
#else
  return true;
#endif
}

/// Starts to bring a line of global memory into the cache, and takes no register to do so.
THRUST_LIKE_INLINE void prefetch_line([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  if (__isGlobal(address)) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
  }
#endif
}

/// The alignment that a pointer to `T` proves, as far as it is of use.
template <class T>
inline constexpr unsigned alignment_of = 1;

template <class T>
  requires std::is_object_v<T> && requires { sizeof(T); }
inline constexpr unsigned alignment_of<T> = smaller_of(alignof(T), line_bytes);

/// `value % Modulus` for a multiple of `Alignment`, with the bits that this proves zero masked off
/// so that the compiler drops the code that depends on them. Both are powers of two.
template <unsigned Modulus, unsigned Alignment>
THRUST_LIKE_INLINE unsigned misalignment(unsigned value) {
  return value & (Modulus - 1) & ~(Alignment - 1);
}

/// The four bytes that start `bytes % 4` bytes into `low` and go on in `high`.
THRUST_LIKE_INLINE std::uint32_t funnel_shift(std::uint32_t low, std::uint32_t high,
                                              unsigned bytes) {
#ifdef __CUDA_ARCH__
  return __funnelshift_r(low, high, 8 * (bytes % 4));
#else
  return static_cast<std::uint32_t>((std::uint64_t{high} << 32 | low) >> 8 * (bytes % 4));
#endif
}

/// The 16 bytes at `offset` in `window`, where `offset + 16 < sizeof window`. It shifts once for
/// each bit of `offset`, since an index known only at run time would need local memory.
template <unsigned Count>
THRUST_LIKE_INLINE vector_words vector_at(words<Count> window, unsigned offset) {
  constexpr int offset_bits = 5;
  static_assert(Count - 4 <= 1U << offset_bits);
  THRUST_LIKE_UNROLLED
  for (int bit = offset_bits - 1; bit >= 0; --bit) {
    const unsigned step = 1U << bit;
    if (step + 4 >= Count) continue;
    const bool shifts = (offset & 4 * step) != 0;
    THRUST_LIKE_UNROLLED
    for (unsigned i = 0; i < Count; ++i) {
      const std::uint32_t near = window.at[i];
      const std::uint32_t far = window.at[(i + step) % Count];
      window.at[i] = shifts ? far : near;
    }
  }
  vector_words result{};
  THRUST_LIKE_UNROLLED
  for (unsigned i = 0; i < 4; ++i) {
    result.at[i] = detail::funnel_shift(window.at[i], window.at[i + 1], offset);
  }
  return result;
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
