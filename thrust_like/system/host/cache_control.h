// Ways to keep data out of a core's own caches. The device reads or writes a line that a core
// still holds at well under half the link's rate.
#pragma once

#include <thrust_like/detail/checked_size.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

// ThreadSanitizer cannot see non-temporal stores, so it gets the portable path.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define THRUST_LIKE_NON_TEMPORAL
#include <cpuid.h>
#include <emmintrin.h>
#endif

namespace THRUST_LIKE_NAMESPACE::detail {

inline constexpr std::size_t cache_line_bytes = 64;

#ifdef THRUST_LIKE_NON_TEMPORAL

inline void stream_line(std::byte* to, const std::byte* from) {
  const auto* in = reinterpret_cast<const __m128i*>(from);
  auto* out = reinterpret_cast<__m128i*>(to);
  const __m128i parts[] = {_mm_loadu_si128(in), _mm_loadu_si128(in + 1), _mm_loadu_si128(in + 2),
                           _mm_loadu_si128(in + 3)};
  _mm_stream_si128(out, parts[0]);
  _mm_stream_si128(out + 1, parts[1]);
  _mm_stream_si128(out + 2, parts[2]);
  _mm_stream_si128(out + 3, parts[3]);
}

/// `memcpy` with non-temporal stores, which are fenced on return.
inline void uncached_copy(std::byte* to, const std::byte* from, std::size_t bytes) {
  // One core is bound by memory latency, and its prefetcher follows each page separately: reading
  // four pages side by side while asking for the next four is a third faster than reading in order.
  constexpr std::size_t page = 4 * kib;
  constexpr std::size_t band = 4 * page;

  std::size_t done = std::min(bytes, static_cast<std::size_t>(align_up(to, cache_line_bytes) - to));
  std::memcpy(to, from, done);
  for (; bytes - done >= band; done += band) {
    for (std::size_t line = done; line < done + page; line += cache_line_bytes) {
      for (std::size_t at = line; at < line + band; at += page) {
        if (at + band < bytes) __builtin_prefetch(from + at + band, 0, 2);
        stream_line(to + at, from + at);
      }
    }
  }
  for (; bytes - done >= cache_line_bytes; done += cache_line_bytes) {
    stream_line(to + done, from + done);
  }
  std::memcpy(to + done, from + done, bytes - done);
  _mm_sfence();
}

inline bool can_demote() {
  static const bool supported = [] {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_CLDEMOTE) != 0;
  }();
  return supported;
}

/// Moves a range from this core's caches to the shared one, which takes about as long as copying
/// it. A processor without the instruction runs it as a no-op.
inline void demote(const std::byte* first, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += cache_line_bytes) {
    asm volatile("cldemote (%0)" : : "r"(first + at) : "memory");
  }
}

#else

inline void uncached_copy(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
}

inline bool can_demote() { return false; }

inline void demote(const std::byte* /*first*/, std::size_t /*bytes*/) {}

#endif

/// Asks for the lines of a range, and reads none of it.
inline void prefetch_lines(const std::byte* first, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += cache_line_bytes) __builtin_prefetch(first + at, 0, 2);
}

/// Fills `count` elements at `to` with non-temporal stores. `produce(buffer, first, n)` writes
/// those from `first` on into a buffer small enough to stay in the nearest cache.
template <class T, class Produce>
void produce_uncached(T* to, std::size_t count, Produce produce) {
  constexpr std::size_t batch = 16 * kib / sizeof(T);
  if constexpr (batch == 0) {
    produce(to, 0, count);
  } else {
    alignas(T) alignas(cache_line_bytes) std::byte buffer[batch * sizeof(T)];
    for (std::size_t first = 0; first < count; first += batch) {
      const std::size_t run = std::min(batch, count - first);
      produce(reinterpret_cast<T*>(buffer), first, run);
      uncached_copy(reinterpret_cast<std::byte*>(to + first), buffer, run * sizeof(T));
    }
  }
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
