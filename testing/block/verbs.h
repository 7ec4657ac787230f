// Each verb in the one form that the sweep calls, beside its counterpart in the standard library.
// All of them end with the group's barrier.
#pragma once

#include <thrust_like/block/copy.h>
#include <thrust_like/block/fill.h>

#include <algorithm>
#include <cstddef>

namespace block_test {

namespace block = thrust_like::block;

template <std::size_t Count, class T = unsigned char>
struct record {
  using part = T;
  T parts[Count];
};

/// Its assignment leaves another value when it runs twice.
struct accumulator {
  unsigned total;

  accumulator() = default;
  accumulator(const accumulator&) = default;
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it is never assigned to itself
  THRUST_LIKE_HOST_DEVICE accumulator& operator=(const accumulator& other) {
    total = 3 * total + other.total;
    return *this;
  }
};

/// Stands for `cuda::aligned_size_t`, which needs the CUDA toolkit.
template <std::size_t Alignment>
struct aligned_size {
  static constexpr std::size_t align = Alignment;
  std::size_t value;

  THRUST_LIKE_HOST_DEVICE operator std::size_t() const { return value; }
};

template <class T>
struct copy_verb {
  using element = T;
  static constexpr bool reads_source = true;

  template <class Group>
  THRUST_LIKE_HOST_DEVICE static void run(Group& group, const T* first, const T* last, T* out) {
    block::copy(group, first, last, out);
  }
  static void expect(const T* first, const T* last, T* out) { std::copy(first, last, out); }
};

template <class T>
struct async_verb : copy_verb<T> {
  template <class Group>
  THRUST_LIKE_HOST_DEVICE static void run(Group& group, const T* first, const T* last, T* out) {
    block::copy_async(group, first, last, out).wait();
  }
};

/// `trivial_copy` between untyped pointers, with the size in a `Size`.
template <class T, class Size>
struct trivial_verb : copy_verb<T> {
  template <class Group>
  THRUST_LIKE_HOST_DEVICE static void run(Group& group, const T* first, const T* last, T* out) {
    block::trivial_copy(group, static_cast<void*>(out), static_cast<const void*>(first),
                        Size{static_cast<std::size_t>(last - first) * sizeof(T)});
    group.barrier();
  }
};

struct convert_verb : copy_verb<int> {
  template <class Group>
  THRUST_LIKE_HOST_DEVICE static void run(Group& group, const int* first, const int* last,
                                          int* out) {
    block::copy(group, first, last, reinterpret_cast<float*>(out));
  }
  static void expect(const int* first, const int* last, int* out) {
    std::transform(first, last, reinterpret_cast<float*>(out),
                   [](int value) { return static_cast<float>(value); });
  }
};

/// Fills with the source's first element.
template <class T>
struct fill_verb {
  using element = T;
  static constexpr bool reads_source = false;

  template <class Group>
  THRUST_LIKE_HOST_DEVICE static void run(Group& group, const T* first, const T* last, T* out) {
    block::fill(group, out, out + (last - first), first == last ? T{} : T(*first));
  }
  static void expect(const T* first, const T* last, T* out) {
    if (first != last) std::fill(out, out + (last - first), *first);
  }
};

}  // namespace block_test
