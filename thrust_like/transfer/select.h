// The kernel that keeps some elements, in order, in one pass over them.
//
// Each warp packs what it keeps of its part of a tile into shared memory. The block then learns how
// many the tiles before it kept by a decoupled look-back (Merrill and Garland, 2016), and each warp
// copies its run to the output. A tile's status word starts as zero. Only its own block writes it:
// first with its own count, which waits for nobody, and then with the total up to its end.
#pragma once

#include <thrust_like/block/collective.h>
#include <thrust_like/iterator/permutation_iterator.h>
#include <thrust_like/memory/temporary_array.h>
#include <thrust_like/system/device_warp.h>
#include <thrust_like/transfer/kernels.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <new>
#include <type_traits>

THRUST_LIKE_BEGIN_CALLERS_CONVERSIONS

namespace THRUST_LIKE_NAMESPACE::detail {

// What a thread loads before it tests any: more hides latency, and costs registers.
inline constexpr unsigned select_bytes_in_flight = 96;
inline constexpr unsigned select_elements_in_flight = 24;
// A thread's share of a tile. Larger tiles mean fewer look-backs, but take shared memory, which
// comes out of the cache that holds the loads in flight.
inline constexpr unsigned select_bytes_per_thread = 96;
inline constexpr unsigned select_elements_per_thread = 48;
// Before the first look at earlier tiles, and between looks. Polls delay the writes they wait for.
inline constexpr unsigned select_first_pause_ns = 400;
inline constexpr unsigned select_pause_ns = 150;

/// A status word is a count, shifted past one of these.
struct tile_status {
  static constexpr std::uint64_t own = 1;
  static constexpr std::uint64_t total = 2;
  static constexpr unsigned shift = 2;
};

/// For all lanes of one warp. Publishes that `tile` keeps `kept`, and returns how many come before.
template <class Warp>
THRUST_LIKE_DEVICE std::uint64_t look_back(std::uint64_t* status, std::size_t tile, unsigned kept) {
  const unsigned lane = Warp::thread_index();
  const auto publish = [&](std::uint64_t count, std::uint64_t kind) {
    if (lane == 0) Warp::publish(status + tile, count << tile_status::shift | kind);
  };
  std::uint64_t before = 0;
  if (tile > 0) {
    publish(kept, tile_status::own);
    Warp::pause(select_first_pause_ns);
    // Lane 0 has the nearest tile. The lanes up to the first with a total are the ones that count.
    for (std::size_t end = tile;;) {
      const std::uint64_t seen =
          lane < end ? Warp::peek(status + (end - 1 - lane)) : tile_status::total;
      const unsigned totals = Warp::vote((seen & tile_status::total) != 0);
      const bool counts = (totals & ((1U << lane) - 1)) == 0;
      if (Warp::vote(counts && seen == 0) != 0) {
        Warp::pause(select_pause_ns);
        continue;
      }
      if (counts) before += seen >> tile_status::shift;
      if (totals != 0) break;
      end -= Warp::lanes;
    }
    before = Warp::sum(before);
  }
  publish(before + kept, tile_status::total);
  return before;
}

/// In place of a stencil, when the elements themselves are tested.
struct no_stencil {};

/// An element that can wait in registers and shared memory without anybody telling.
template <class T>
concept loads_for_select = std::is_trivially_copyable_v<T> && std::is_copy_constructible_v<T> &&
                           sizeof(T) <= element_bytes_in_flight;

template <std::size_t Bytes, std::size_t Alignment, unsigned Warps>
struct select_room {
  alignas(vector_bytes) alignas(Alignment) unsigned char packed[Bytes];
  unsigned kept[Warps];
  std::uint64_t before;
};

template <class Input, class Stencil, class Output, class Predicate, class Warp = device_warp>
struct select_kernel {
  static constexpr bool has_stencil = !std::same_as<Stencil, no_stencil>;
  using tested_iterator = std::conditional_t<has_stencil, Stencil, Input>;
  using tested = std::iter_value_t<tested_iterator>;

  static constexpr bool loads_ahead = loads_for_select<tested>;
  /// Otherwise shared memory holds positions, and what is kept is read after the look-back, when
  /// later tiles may already be writing.
  static constexpr bool holds_values = loads_ahead && !has_stencil;
  using held = std::conditional_t<holds_values, tested, std::uint16_t>;

  static constexpr unsigned in_flight =
      loads_ahead ? smaller_of(select_bytes_in_flight / sizeof(tested), select_elements_in_flight)
                  : elements_in_flight;
  static constexpr unsigned most_per_thread =
      smaller_of(select_bytes_per_thread / sizeof(held),
                 holds_values ? select_elements_per_thread : select_elements_in_flight);
  static constexpr unsigned tile =
      threads_per_block * in_flight * larger_of(most_per_thread / in_flight, 1);

  using shared_room = select_room<tile * sizeof(held), alignof(held), Warp::per_block>;

  Input first;
  Stencil stencil;
  Output out;
  std::size_t count;
  std::uint64_t* status;
  Predicate predicate;

  template <class Group>
  THRUST_LIKE_DEVICE void operator()(Group group, std::size_t index) const {
    static_cast<void>(&copy_kernel<Input, Output>::prove_runs_on_device);
    static_cast<void>(&detail::prove_runs_on_device<tested_iterator>);
    select(group, index, detail::block_shared<shared_room>());
  }

  template <class Group>
  THRUST_LIKE_DEVICE void select(Group group, std::size_t index, shared_room& room) const {
    constexpr unsigned share = tile / Warp::per_block;
    const unsigned warp = Warp::index();
    const std::size_t start = index * tile + std::size_t{warp} * share;
    held* packed = reinterpret_cast<held*>(room.packed) + warp * share;
    unsigned kept = 0;
    if (start + share <= count) {
      kept = pack<true>(start, share, packed);
    } else if (start < count) {
      kept = pack<false>(start, static_cast<unsigned>(count - start), packed);
    }
    if (Warp::thread_index() == 0) room.kept[warp] = kept;
    group.barrier();

    unsigned in_tile = 0, before_warp = 0;
    THRUST_LIKE_UNROLLED
    for (unsigned other = 0; other < Warp::per_block; ++other) {
      if (other == warp) before_warp = in_tile;
      in_tile += room.kept[other];
    }
    if (warp == 0) {
      const std::uint64_t before = detail::look_back<Warp>(status, index, in_tile);
      if (Warp::thread_index() == 0) room.before = before;
    }
    group.barrier();

    if (kept == 0) return;
    const Output to = detail::advanced(out, room.before + before_warp);
    const held* run = packed;
    if constexpr (holds_values) {
      block::copy_n(Warp{}, run, kept, to, block::no_barrier);
    } else {
      const permutation_iterator<Input, const held*> chosen(detail::advanced(first, start), run);
      block::copy_n(Warp{}, chosen, kept, to, block::no_barrier);
    }
  }

 private:
  THRUST_LIKE_DEVICE tested_iterator tested_at(std::size_t position) const {
    if constexpr (has_stencil) {
      return detail::advanced(stencil, position);
    } else {
      return detail::advanced(first, position);
    }
  }

  /// Tests `length` elements from `start` on, and returns how many of them it put in `packed`.
  /// Unless they are a `Whole` share, each is checked against the end, which takes registers.
  template <bool Whole>
  THRUST_LIKE_DEVICE unsigned pack(std::size_t start, unsigned length, held* packed) const {
    constexpr unsigned rows = Whole ? in_flight : smaller_of(in_flight, elements_in_flight);
    const unsigned lane = Warp::thread_index();
    Predicate test = predicate;
    held* next = packed;
    THRUST_LIKE_ROLLED
    for (unsigned batch = 0; batch < length; batch += rows * Warp::lanes) {
      const auto place = [&](unsigned row) { return batch + lane + row * Warp::lanes; };
      const tested_iterator from = tested_at(start + place(0));
      slot<std::conditional_t<loads_ahead, tested, bool>> loaded[rows];
      THRUST_LIKE_UNROLLED
      for (unsigned row = 0; row < rows; ++row) {
        if (!Whole && place(row) >= length) continue;
        auto&& element = *detail::advanced(from, std::size_t{row} * Warp::lanes);
        const tested& value = detail::unproxied(element);
        if constexpr (loads_ahead) {
          ::new (static_cast<void*>(&loaded[row])) tested(value);
        } else {
          loaded[row].value = static_cast<bool>(test(value));
        }
      }
      THRUST_LIKE_UNROLLED
      for (unsigned row = 0; row < rows; ++row) {
        const auto& value = loaded[row].value;
        bool keeps = Whole || place(row) < length;
        if constexpr (loads_ahead) {
          keeps = keeps && static_cast<bool>(test(value));
        } else {
          keeps = keeps && value;
        }
        const unsigned votes = Warp::vote(keeps);
        void* room = next + Warp::count(votes & ((1U << lane) - 1));
        if constexpr (holds_values) {
          if (keeps) ::new (room) held(value);
        } else {
          if (keeps) ::new (room) held(static_cast<held>(place(row)));
        }
        next += Warp::count(votes);
      }
    }
    return static_cast<unsigned>(next - packed);
  }
};

/// Assigns to `out` those of `count` elements that `predicate` keeps, and returns how many. `call`
/// waits, and its device reaches all three ranges.
template <device_runtime Runtime, class Input, class Stencil, class Output, class Predicate>
std::size_t select_on_device(const stream_call<Runtime>& call, const Input& first,
                             const Stencil& stencil, std::size_t count, const Output& out,
                             const Predicate& predicate) {
  using kernel = select_kernel<Input, Stencil, Output, Predicate>;
  static_assert(!std::is_pointer_v<Predicate>, "the device cannot call a function's host address");
  static_assert(random_access<typename kernel::tested_iterator>,
                "an iterator needs random access to be used on the device");
  detail::require_device_copy<Input, Output>();

  const std::size_t tiles = divide_up(count, kernel::tile);
  temporary_array<std::uint64_t, Runtime> status(call, tiles);
  const auto read_total = [&] {
    std::uint64_t last = 0;
    call.copy(&last, status.data() + (tiles - 1), sizeof last);
    status.mark_idle();
    return last >> tile_status::shift;
  };
  if (tiles > 1) call.queue_set(status.data(), std::uint32_t{0}, 2 * tiles);
  call.launch(tiles, kernel{first, stencil, out, count, status.data(), predicate});
  try {
    return read_total();
  } catch (...) {
    // What the kernel constructs has to be destroyed. If this fails too, no destructor could run.
    if constexpr (requires { out.operation().count_queued(count); })
      out.operation().count_queued(read_total());
    throw;
  }
}

}  // namespace THRUST_LIKE_NAMESPACE::detail

THRUST_LIKE_END_CALLERS_CONVERSIONS
