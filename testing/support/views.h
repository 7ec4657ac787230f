// Random strided views in every kind of memory, and the plain loops that a copy of them must match.
#pragma once

#include <testing/support/buffer.h>
#include <thrust_like/copy.h>

#include <cuda/std/mdspan>

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <random>
#include <vector>

namespace support {

using four = std::array<std::ptrdiff_t, 4>;

/// Where a view's elements are in a buffer. Axes past its rank have an extent of one.
struct placement {
  four extents;
  four strides;
  std::ptrdiff_t origin = 0;

  std::size_t room() const {
    std::ptrdiff_t last = origin;
    for (std::size_t axis = 0; axis < 4; ++axis) {
      last += (extents[axis] - 1) * std::max<std::ptrdiff_t>(strides[axis], 0);
    }
    return static_cast<std::size_t>(last) + 9;
  }
};

/// Unlike `layout_stride`, it has an origin, and takes strides of zero and below.
struct any_strides {
  template <class Extents>
  struct mapping {
    using extents_type = Extents;
    using index_type = typename Extents::index_type;
    using size_type = typename Extents::size_type;
    using rank_type = typename Extents::rank_type;
    using layout_type = any_strides;

    Extents shape;
    std::ptrdiff_t strides[4];
    std::ptrdiff_t origin;

    THRUST_LIKE_HOST_DEVICE const Extents& extents() const { return shape; }
    THRUST_LIKE_HOST_DEVICE index_type stride(rank_type axis) const { return strides[axis]; }
    THRUST_LIKE_HOST_DEVICE static constexpr bool is_always_strided() { return true; }
    THRUST_LIKE_HOST_DEVICE static constexpr bool is_always_unique() { return false; }
    THRUST_LIKE_HOST_DEVICE static constexpr bool is_always_exhaustive() { return false; }

    template <class... Index>
    THRUST_LIKE_HOST_DEVICE index_type operator()(Index... index) const {
      index_type offset = origin;
      rank_type axis = 0;
      ((offset += index * strides[axis++]), ...);
      return offset;
    }

    bool operator==(const mapping&) const = default;
  };
};

template <std::size_t Rank = 4, class T>
auto view_of(T* data, const placement& at) {
  using extents = cuda::std::dextents<std::ptrdiff_t, Rank>;
  cuda::std::array<std::ptrdiff_t, Rank> shape{};
  for (std::size_t axis = 0; axis < Rank; ++axis) shape[axis] = at.extents[axis];
  const any_strides::mapping<extents> mapping{
      extents(shape), {at.strides[0], at.strides[1], at.strides[2], at.strides[3]}, at.origin};
  return cuda::std::mdspan<T, extents, any_strides>(data, mapping);
}

/// About `count` elements, in a random shape.
inline four random_extents(std::mt19937_64& random, std::size_t rank, std::size_t count) {
  four extents = {1, 1, 1, 1};
  const std::size_t limits[] = {4, 17, 70, 600};
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::size_t any = 1 + random() % std::min(count, limits[random() % 4]);
    const std::size_t extent = axis + 1 == rank    ? count
                               : random() % 3 == 0 ? std::bit_floor(any)
                                                   : any;
    extents[axis] = static_cast<std::ptrdiff_t>(extent);
    count /= extent;
  }
  std::shuffle(extents.begin(), extents.begin() + rank, random);
  return extents;
}

/// Axes in any order, some with gaps or reversed. Those of a source may also repeat elements.
inline placement random_placement(std::mt19937_64& random, const four& extents, bool source) {
  std::array<std::size_t, 4> order = {0, 1, 2, 3};
  if (random() % 2 == 0) std::shuffle(order.begin(), order.end(), random);
  placement at{extents, {}, static_cast<std::ptrdiff_t>(random() % 2 * (random() % 9))};
  std::ptrdiff_t stride = random() % 6 == 0 ? 2 : 1;
  for (const std::size_t axis : order) {
    if (extents[axis] == 1 || (source && random() % 16 == 0)) continue;
    const bool reversed = random() % 12 == 0;
    at.strides[axis] = reversed ? -stride : stride;
    if (reversed) at.origin += (extents[axis] - 1) * stride;
    stride *= extents[axis];
    if (random() % 2 == 0) stride += static_cast<std::ptrdiff_t>(1 + random() % 4);
  }
  return at;
}

/// What `target` holds after the copy.
template <class From, class To>
std::vector<To> after_copy(const std::vector<From>& source, const placement& from,
                           std::vector<To> target, const placement& to) {
  const auto offset = [](const placement& at, const four& index) {
    return static_cast<std::size_t>(
        std::inner_product(index.begin(), index.end(), at.strides.begin(), at.origin));
  };
  for (std::ptrdiff_t i = 0; i < to.extents[0]; ++i) {
    for (std::ptrdiff_t j = 0; j < to.extents[1]; ++j) {
      for (std::ptrdiff_t k = 0; k < to.extents[2]; ++k) {
        for (std::ptrdiff_t l = 0; l < to.extents[3]; ++l) {
          target[offset(to, {i, j, k, l})] = static_cast<To>(source[offset(from, {i, j, k, l})]);
        }
      }
    }
  }
  return target;
}

template <class T>
std::vector<T> random_elements(std::size_t count, std::uint64_t seed) {
  if constexpr (std::is_floating_point_v<T>) {
    return random_numbers<T>(count, seed);
  } else {
    std::vector<T> values(count);
    std::memcpy(values.data(), random_bytes(count * sizeof(T), seed).data(), count * sizeof(T));
    return values;
  }
}

/// Two buffers of random values, so that every gap between the views' elements is a guard.
template <class From, class To>
struct view_case {
  view_case(memory_kind from_kind, const placement& read, memory_kind to_kind,
            const placement& written)
      : from(read),
        to(written),
        input(random_elements<From>(from.room(), from.room())),
        guards(random_elements<To>(to.room(), 1)),
        source(from_kind, input),
        target(to_kind, guards) {}

  template <std::size_t Rank = 4>
  auto source_view() const {
    return view_of<Rank, const From>(source.data(), from);
  }

  template <std::size_t Rank = 4>
  auto target_view() const {
    return view_of<Rank>(target.data(), to);
  }

  testing::AssertionResult copied() const {
    if (target.values() == after_copy(input, from, guards, to)) return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "extents " << testing::PrintToString(to.extents) << ", strides "
           << testing::PrintToString(from.strides) << " to " << testing::PrintToString(to.strides);
  }

  placement from;
  placement to;
  std::vector<From> input;
  std::vector<To> guards;
  buffer<From> source;
  buffer<To> target;
};

/// Calls `check(from_kind, to_kind)` for every pair.
template <class Check>
void for_all_kinds(Check check) {
  for (const memory_kind from : all_kinds) {
    for (const memory_kind to : all_kinds) {
      SCOPED_TRACE(testing::Message()
                   << "kind " << static_cast<int>(from) << " to " << static_cast<int>(to));
      check(from, to);
    }
  }
}

}  // namespace support
