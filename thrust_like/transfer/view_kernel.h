// The one kernel that copies a box, whatever its strides.
//
// A block takes a tile whose extents are powers of two, so each bit of an element's number within
// the tile belongs to one axis. The tile is read with those bits in the source's order and written
// with them in the target's, through shared memory if the two differ. Whatever is linear in an
// element's coordinates is then a sum of two terms: one for the thread, which it works out once,
// and one for the step, which the host has worked out. No element costs a division.
#pragma once

#include <thrust_like/block/collective.h>
#include <thrust_like/block/word.h>
#include <thrust_like/system/stream_call.h>
#include <thrust_like/transfer/view_box.h>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstring>

namespace THRUST_LIKE_NAMESPACE::detail {

inline constexpr unsigned tile_lanes = threads_per_block;
// What each lane has in flight. More hides latency and lengthens a tile's rows, but takes registers
// and shared memory that further blocks could use. Both are powers of two.
inline constexpr unsigned tile_bytes_per_lane = 32;
inline constexpr unsigned max_tile_steps = 16;

/// An element of a tile.
struct tile_spot {
  std::ptrdiff_t offset;  // in one view
  unsigned coordinates;   // a field for each axis, with a spare bit above it
  unsigned slot;          // in shared memory, in bytes
};

/// The order in which one view's part of a tile is walked.
struct tile_walk {
  std::ptrdiff_t strides[max_axes];
  unsigned shifts[max_axes];  // of each axis in an element's number
  tile_spot steps[max_tile_steps];
};

/// Leaves a gap after each round of the banks, so that a column does not fall into one of them.
THRUST_LIKE_INLINE constexpr unsigned padded_slot(unsigned number) {
  return number + number / 32 + number / 1024;
}

template <unsigned Bytes>
struct tile_room {
  alignas(vector_bytes) unsigned char bytes[Bytes];
};

struct tile_plan {
  /// Tiles of `step_count` elements of `size` bytes to a lane, for a box in its target's order.
  tile_plan(const view_box& box, unsigned step_count, unsigned size)
      : from(box.from), to(box.to), rank(std::max(box.rank, 1U)) {
    unsigned written[max_axes] = {}, read[max_axes] = {};
    for (unsigned axis = 0; axis < rank; ++axis) {
      unsigned at = written[axis] = axis;
      for (; at > 0 && box.distance(source_end, axis) < box.distance(source_end, read[at - 1]);
           --at)
        read[at] = read[at - 1];
      read[at] = axis;
    }

    // The two views take turns to double the tile along their closest axis that has more to give.
    unsigned bits[max_axes] = {};
    for (unsigned bit = 0; 1U << bit < tile_lanes * step_count; ++bit) {
      const unsigned* order = bit % 2 == 0 ? written : read;
      unsigned at = 0;
      while (at + 1 < rank && box.axes[order[at]].extent <= 1U << bits[order[at]]) ++at;
      ++bits[order[at]];
    }
    transposes = !std::equal(read, read + rank, written) &&
                 (read[0] != 0 || box.axes[0].extent * size < line_bytes);

    for (unsigned axis = 0, field = 0, in = 0, out = 0; axis < rank; ++axis) {
      const view_axis& along = box.axes[axis];
      const std::size_t edge = std::size_t{1} << bits[axis];
      axes[axis] = {along.extent - 1, static_cast<unsigned>(divide_up(along.extent, edge)),
                    bits[axis], (1U << bits[axis]) - 1, field};
      blocks *= axes[axis].tiles;
      field += bits[axis] + 1;
      spare_bits |= 1U << (field - 1);

      const unsigned read_axis = transposes ? read[axis] : axis;
      reading.strides[axis] = along.from;
      reading.shifts[read_axis] = in;
      in += bits[read_axis];
      writing.strides[axis] = along.to;
      writing.shifts[axis] = out;
      out += bits[axis];
    }
    for (unsigned step = 0; step < step_count; ++step) {
      reading.steps[step] = spot(reading, step * tile_lanes, size);
      writing.steps[step] = spot(writing, step * tile_lanes, size);
    }
  }

  THRUST_LIKE_INLINE tile_spot spot(const tile_walk& walk, unsigned number, unsigned size) const {
    tile_spot found{};
    THRUST_LIKE_UNROLLED
    for (unsigned axis = 0; axis < max_axes; ++axis) {
      if (axis == rank) break;
      const unsigned at = number >> walk.shifts[axis] & axes[axis].mask;
      found.offset += at * walk.strides[axis];
      found.coordinates |= at << axes[axis].field;
      found.slot |= at << reading.shifts[axis];
    }
    found.slot = padded_slot(found.slot) * size;
    return found;
  }

  /// One block's share.
  struct tile {
    const unsigned char* from;
    unsigned char* to;
    unsigned last;  // its highest coordinates, with the spare bits set
  };

  /// Neighbouring blocks follow the target, so that they finish each other's lines in the cache.
  THRUST_LIKE_INLINE tile tile_at(unsigned index) const {
    tile found{reinterpret_cast<const unsigned char*>(from), reinterpret_cast<unsigned char*>(to),
               spare_bits};
    THRUST_LIKE_UNROLLED
    for (unsigned axis = 0; axis < max_axes; ++axis) {
      if (axis == rank) break;
      const tile_axis& along = axes[axis];
      const unsigned outer = axis + 1 == rank ? 0 : index / along.tiles;
      const std::size_t first = std::size_t{index - outer * along.tiles} << along.bits;
      const std::size_t left = along.last - first;
      found.from += static_cast<std::ptrdiff_t>(first) * reading.strides[axis];
      found.to += static_cast<std::ptrdiff_t>(first) * writing.strides[axis];
      found.last |= (left < along.mask ? static_cast<unsigned>(left) : along.mask) << along.field;
      index = outer;
    }
    return found;
  }

  /// Compares all axes at once: a coordinate that is too high borrows its spare bit.
  THRUST_LIKE_INLINE bool within(unsigned last, unsigned coordinates) const {
    return (~(last - coordinates) & spare_bits) == 0;
  }

  struct tile_axis {
    std::size_t last;
    unsigned tiles;
    unsigned bits;
    unsigned mask;
    unsigned field;
  };

  const std::byte* from;
  std::byte* to;
  unsigned rank;
  unsigned spare_bits = 0;
  bool transposes = false;
  std::size_t blocks = 1;
  tile_axis axes[max_axes] = {};
  tile_walk reading = {};
  tile_walk writing = {};
};

template <class From, class To>
struct view_kernel {
  static constexpr unsigned size = sizeof(From);
  static constexpr unsigned steps = smaller_of(max_tile_steps, tile_bytes_per_lane / size);

  tile_plan plan;

  template <class Group>
  THRUST_LIKE_DEVICE void operator()(Group group, std::size_t index) const {
    auto& shared = detail::block_shared<tile_room<padded_slot(tile_lanes * steps) * size>>().bytes;
    const tile_plan::tile tile = plan.tile_at(static_cast<unsigned>(index));
    // One on a GPU, where the compiler knows it.
    const unsigned turns = tile_lanes / group.block_dimension();

    for (unsigned turn = 0; turn < turns; ++turn) {
      const unsigned lane = group.thread_index() * turns + turn;
      const tile_spot start = plan.spot(plan.reading, lane, size);
      word<size> held[steps] = {};
      for_each_step(tile, start, plan.reading, [&](unsigned step, std::ptrdiff_t offset) {
        held[step] = detail::load_aligned<size>(tile.from + start.offset + offset);
      });
      if (!plan.transposes) {
        write(tile, plan.spot(plan.writing, lane, size), held);
        continue;
      }
      THRUST_LIKE_UNROLLED
      for (unsigned step = 0; step < steps; ++step) {
        detail::store_aligned<size>(shared + start.slot + padded_slot(step * tile_lanes) * size,
                                    held[step]);
      }
    }
    if (!plan.transposes) return;

    group.barrier();
    for (unsigned turn = 0; turn < turns; ++turn) {
      const tile_spot start = plan.spot(plan.writing, group.thread_index() * turns + turn, size);
      word<size> held[steps];
      THRUST_LIKE_UNROLLED
      for (unsigned step = 0; step < steps; ++step) {
        held[step] =
            detail::load_aligned<size>(shared + start.slot + plan.writing.steps[step].slot);
      }
      write(tile, start, held);
    }
  }

  /// Calls `visit(step, offset)` for a lane's elements that are in the box. The last has the
  /// highest coordinates, so most lanes need only check that.
  template <class Visit>
  THRUST_LIKE_DEVICE void for_each_step(const tile_plan::tile& tile, const tile_spot& start,
                                        const tile_walk& walk, Visit visit) const {
    const unsigned last = tile.last - start.coordinates;
    if (plan.within(last, walk.steps[steps - 1].coordinates)) {
      THRUST_LIKE_UNROLLED
      for (unsigned step = 0; step < steps; ++step) visit(step, walk.steps[step].offset);
      return;
    }
    THRUST_LIKE_UNROLLED
    for (unsigned step = 0; step < steps; ++step) {
      if (plan.within(last, walk.steps[step].coordinates)) visit(step, walk.steps[step].offset);
    }
  }

  THRUST_LIKE_DEVICE void write(const tile_plan::tile& tile, const tile_spot& start,
                                const word<size> (&held)[steps]) const {
    for_each_step(tile, start, plan.writing, [&](unsigned step, std::ptrdiff_t offset) {
      unsigned char* to = tile.to + start.offset + offset;
      if constexpr (std::same_as<From, To>) {
        detail::store_aligned<size>(to, held[step]);
      } else {
        From value;
        std::memcpy(static_cast<void*>(&value), &held[step], size);
        detail::assign_one(*reinterpret_cast<To*>(to), static_cast<const From&>(value));
      }
    });
  }
};

/// Queues the copy of a box in its target's order, whose views do not overlap.
template <class From, class To, device_runtime Runtime>
void launch_tiles(const stream_call<Runtime>& call, const view_box& box) {
  using kernel = view_kernel<From, To>;
  const kernel work{tile_plan(box, kernel::steps, kernel::size)};
  call.launch(work.plan.blocks, work);
}

/// The same for words of `Size` bytes, which it joins into wider ones where every address allows.
/// Each width is another kernel to compile, so it tries only 4 and 16.
template <std::size_t Size, device_runtime Runtime>
void launch_word_tiles(const stream_call<Runtime>& call, const view_box& box) {
  if constexpr (Size < vector_bytes) {
    constexpr std::size_t wider = Size < 4 ? 4 : vector_bytes;
    view_box rest = box;
    const std::size_t run_bytes = rest.take_run(Size, Size) * Size;
    std::size_t all = run_bytes | low_bits(box.from) | low_bits(box.to);
    for (const view_axis& axis : rest.axes) all |= magnitude(axis.from) | magnitude(axis.to);
    if (all % wider == 0) {
      view_box joined{box.from, box.to, 0, {}};
      joined.add({run_bytes / wider, wider, wider});
      while (rest.rank > 0) joined.add(rest.take(0));
      return detail::launch_word_tiles<wider>(call, joined);
    }
  }
  detail::launch_tiles<raw_word<Size>, raw_word<Size>>(call, box);
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
