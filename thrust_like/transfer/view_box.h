// A copy between two strided views, without their types: how to simplify it and cut it up.
#pragma once

#include <thrust_like/detail/checked_size.h>
#include <thrust_like/traits/view.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// What a copy that converts nothing moves in place of elements, so that all types share its code.
template <std::size_t Bytes>
struct alignas(Bytes) raw_word {
  unsigned char bytes[Bytes];
};

/// The words of an element make one more axis.
inline constexpr unsigned max_axes = max_view_rank + 1;

/// Strides are in bytes.
struct view_axis {
  std::size_t extent = 1;
  std::ptrdiff_t from = 0;
  std::ptrdiff_t to = 0;
};

/// Selects the strides of one view.
using view_end = std::ptrdiff_t view_axis::*;
inline constexpr view_end source_end = &view_axis::from;
inline constexpr view_end target_end = &view_axis::to;

inline std::size_t magnitude(std::ptrdiff_t stride) {
  const auto bits = static_cast<std::size_t>(stride);
  return stride < 0 ? 0 - bits : bits;
}

inline std::ptrdiff_t times(std::size_t count, std::ptrdiff_t stride) {
  return static_cast<std::ptrdiff_t>(count) * stride;
}

/// The bytes from a view's lowest address to the end of its highest element.
struct view_span {
  const std::byte* first;
  std::size_t bytes;
};

/// At least one element to copy. Elements are numbered with the first axis running fastest.
struct view_box {
  const std::byte* from = nullptr;
  std::byte* to = nullptr;
  unsigned rank = 0;
  view_axis axes[max_axes];  // those past the rank have an extent of one

  void add(view_axis axis) {
    if (axis.extent > 1) axes[rank++] = axis;
  }

  /// Removes an axis and returns it.
  view_axis take(unsigned index) {
    if (index >= rank) return {};
    const view_axis taken = axes[index];
    for (--rank; index < rank; ++index) axes[index] = axes[index + 1];
    axes[rank] = {};
    return taken;
  }

  /// Removes the first axis if its elements are adjacent in both views, and returns how many that
  /// leaves at each position.
  std::size_t take_run(std::size_t from_size, std::size_t to_size) {
    const bool adjacent = axes[0].from == times(from_size, 1) && axes[0].to == times(to_size, 1);
    return adjacent ? take(0).extent : 1;
  }

  void advance(const view_axis& axis, std::size_t steps) {
    from += times(steps, axis.from);
    to += times(steps, axis.to);
  }

  std::size_t count() const {
    std::size_t product = 1;
    for (const view_axis& axis : axes) product *= axis.extent;
    return product;
  }

  /// How many elements from the first on are adjacent in one view.
  std::size_t dense_count(view_end end, std::size_t size) const {
    std::size_t dense = 1;
    for (const view_axis& axis : axes) {
      if (axis.*end != times(dense * size, 1)) break;
      dense *= axis.extent;
    }
    return dense;
  }

  view_span span(view_end end, std::size_t size) const {
    view_span all{end == source_end ? from : to, size};
    for (const view_axis& axis : axes) {
      if (axis.*end < 0) all.first += times(axis.extent - 1, axis.*end);
      all.bytes += (axis.extent - 1) * magnitude(axis.*end);
    }
    return all;
  }

  /// Orders axes by locality in one view. One that repeats an element comes last.
  std::size_t distance(view_end end, unsigned index) const {
    return magnitude(axes[index].*end) - 1;
  }

  /// The axis along which one view's elements are closest.
  unsigned fastest(view_end end) const {
    unsigned best = 0;
    for (unsigned index = 1; index < rank; ++index) {
      if (distance(end, index) < distance(end, best)) best = index;
    }
    return best;
  }

  /// The same copy in the order of one view's addresses, with as few axes as can be.
  view_box in_order_of(view_end end) const {
    view_box left = *this;
    view_box sorted{from, to, 0, {}};
    while (left.rank > 0) {
      view_axis next = left.take(left.fastest(end));
      if (next.*end < 0) {
        sorted.advance(next, next.extent - 1);
        next = {next.extent, -next.from, -next.to};
      }
      view_axis& last = sorted.axes[sorted.rank == 0 ? 0 : sorted.rank - 1];
      if (sorted.rank > 0 && next.from == times(last.extent, last.from) &&
          next.to == times(last.extent, last.to)) {
        last.extent *= next.extent;
      } else {
        sorted.add(next);
      }
    }
    return sorted;
  }

  /// The copy of the source to consecutive elements at `room`.
  view_box packed_into(std::byte* room, std::size_t size) const {
    view_box packed = with_dense(target_end, size);
    packed.to = room;
    return packed;
  }

  /// The copy of consecutive elements at `room` to the target.
  view_box unpacked_from(const std::byte* room, std::size_t size) const {
    view_box unpacked = with_dense(source_end, size);
    unpacked.from = room;
    return unpacked;
  }

  view_box with_dense(view_end end, std::size_t size) const {
    view_box changed = *this;
    for (unsigned index = 0; index < rank; size *= axes[index++].extent) {
      changed.axes[index].*end = times(size, 1);
    }
    return changed;
  }
};

/// Calls `visit(to, from)` for each element, in order.
template <class Visit>
void for_each_position(const view_box& box, Visit visit) {
  std::size_t at[max_axes] = {};
  std::ptrdiff_t from = 0, to = 0;
  for (unsigned index = 0; index < max_axes;) {
    visit(box.to + to, box.from + from);
    for (index = 0; index < max_axes; at[index++] = 0) {
      const view_axis& axis = box.axes[index];
      const bool wraps = ++at[index] == axis.extent;
      from += wraps ? -times(axis.extent - 1, axis.from) : axis.from;
      to += wraps ? -times(axis.extent - 1, axis.to) : axis.to;
      if (!wraps) break;
    }
  }
}

/// The largest box of at most `most` elements that goes on from element `first` of `whole`.
inline view_box box_at(const view_box& whole, std::size_t first, std::size_t most) {
  view_box part{whole.from, whole.to, 0, {}};
  bool grows = true;
  for (unsigned index = 0; index < whole.rank; ++index) {
    const view_axis& axis = whole.axes[index];
    const std::size_t at = first % axis.extent;
    part.advance(axis, at);
    if (grows) {
      const std::size_t extent = std::min(axis.extent - at, most);
      part.add({extent, axis.from, axis.to});
      grows = extent == axis.extent;
      most /= extent;
    }
    first /= axis.extent;
  }
  return part;
}

/// Calls `visit(part, skipped)` for the few boxes that make up `count` elements from `first` on.
template <class Visit>
void for_each_box(const view_box& whole, std::size_t first, std::size_t count, Visit visit) {
  for (std::size_t done = 0; done < count;) {
    const view_box part = box_at(whole, first + done, count - done);
    visit(part, done);
    done += part.count();
  }
}

// The rest take a box in its target's order.

/// Whether each axis of the target steps over all the faster ones, so that no element repeats.
inline bool target_is_nested(const view_box& box, std::size_t size) {
  for (unsigned index = 0; index < box.rank; ++index) {
    const view_axis& axis = box.axes[index];
    if (magnitude(axis.to) < size) return false;
    size += (axis.extent - 1) * magnitude(axis.to);
  }
  return true;
}

/// Whether the target, within its first `Rank` axes, meets itself when moved by `shift` bytes.
template <unsigned Rank>
bool meets_when_shifted(const view_box& box, std::size_t size, std::size_t shift) {
  if constexpr (Rank == 0) {
    return shift < size;
  } else {
    const view_axis& axis = box.axes[Rank - 1];
    const auto meets_at = [&](std::size_t steps) {
      const std::ptrdiff_t left =
          times(shift, 1) - times(std::min(steps, axis.extent - 1), axis.to);
      return detail::meets_when_shifted<Rank - 1>(box, size, magnitude(left));
    };
    if (axis.extent == 1) return meets_at(0);
    return meets_at(shift / magnitude(axis.to)) || meets_at(shift / magnitude(axis.to) + 1);
  }
}

enum class view_overlap {
  none,
  shift,    // the views differ only in where they start
  tangled,  // any element of the source may be overwritten before it is read
};

template <class From, class To>
view_overlap overlap_of(const view_box& box) {
  const view_span read = box.span(source_end, sizeof(From));
  const view_span written = box.span(target_end, sizeof(To));
  const std::size_t lower_bytes = read.first < written.first ? read.bytes : written.bytes;
  if (bytes_apart(read.first, written.first) >= lower_bytes) return view_overlap::none;
  bool alike = sizeof(From) == sizeof(To);
  for (const view_axis& axis : box.axes) alike = alike && axis.from == axis.to;
  if (!alike) return view_overlap::tangled;
  return detail::meets_when_shifted<max_axes>(box, sizeof(To), bytes_apart(box.to, box.from))
             ? view_overlap::shift
             : view_overlap::none;
}

/// Cuts a copy that goes by way of a buffer into rounds, such that none overwrites what a later one
/// reads. Tangled views take one round, however large.
class view_rounds {
 public:
  view_rounds(const view_box& box, view_overlap overlap, std::size_t most)
      : count_(box.count()),
        longest_(overlap == view_overlap::tangled ? count_ : std::min(count_, most)),
        backward_(overlap == view_overlap::shift && box.from < box.to) {}

  std::size_t longest() const { return longest_; }

  /// Calls `round(first, count)`.
  template <class Round>
  void for_each(Round round) const {
    for (std::size_t done = 0; done < count_; done += longest_) {
      const std::size_t length = std::min(longest_, count_ - done);
      round(backward_ ? count_ - done - length : done, length);
    }
  }

 private:
  std::size_t count_;
  std::size_t longest_;
  bool backward_;
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
