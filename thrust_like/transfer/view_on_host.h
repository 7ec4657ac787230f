// Copies between two views of host memory.
#pragma once

#include <thrust_like/transfer/device_bytes.h>
#include <thrust_like/transfer/on_host.h>
#include <thrust_like/transfer/view_rows.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Has the workers call `visit(part, skipped)` for the boxes of `count` elements from `first` on.
/// `visit` outlives an asynchronous call.
template <device_runtime Runtime, class Visit>
void share_boxes(stream_order order, const view_box& box, std::size_t first, std::size_t count,
                 std::size_t band, std::size_t size, Visit visit) {
  const auto body = [=](std::size_t first_band, std::size_t bands) {
    const std::size_t start = first_band * band;
    detail::for_each_box(
        box, first + start, std::min(bands * band, count - start),
        [&](const view_box& part, std::size_t skipped) { visit(part, start + skipped); });
  };
  detail::run_in_order<Runtime>(
      order, host_work{{divide_up(count, band), band * size, run_on::any_thread}, body});
}

/// Reorders a box that transposes so that its bands are short: first the axes along which either
/// view is closest, the shorter of them before the longer.
template <class From, class To>
view_box with_short_bands(view_box box) {
  view_box reordered{box.from, box.to, 0, {}};
  const std::size_t run = box.take_run(sizeof(From), sizeof(To));
  reordered.add({run, sizeof(From), sizeof(To)});
  if (const unsigned index = transposed_axis(box, run * sizeof(From))) {
    const view_axis across = box.take(index);
    const view_axis along = box.take(0);
    reordered.add(across.extent < along.extent ? across : along);
    reordered.add(across.extent < along.extent ? along : across);
  }
  while (box.rank > 0) reordered.add(box.take(0));
  return reordered;
}

template <class From, class To, device_runtime Runtime>
void copy_view_on_host(stream_order order, const view_box& sorted, view_overlap overlap) {
  // A shift does not transpose, so it keeps the order of addresses that its rounds need.
  const view_box box = detail::with_short_bands<From, To>(sorted);
  const std::size_t count = box.count();
  const std::size_t band = detail::band_of<From, To>(box);
  if (overlap == view_overlap::none) {
    const row_caching caching =
        count * sizeof(To) < min_uncached_host_bytes ? row_caching::cold : row_caching::bypassed;
    return detail::share_boxes<Runtime>(order, box, 0, count, band, sizeof(To),
                                        [caching](const view_box& part, std::size_t /*skipped*/) {
                                          detail::copy_box_on_host<From, To>(part, caching);
                                        });
  }

  const view_rounds rounds(box, overlap, elements_in<From>(max_bounce_bytes));
  const std::shared_ptr<From[]> held(new From[rounds.longest()]);
  const auto room = [held](std::size_t at) {
    return reinterpret_cast<std::byte*>(held.get() + at);
  };
  rounds.for_each([&](std::size_t first, std::size_t length) {
    detail::share_boxes<Runtime>(order, box, first, length, band, sizeof(From),
                                 [room](const view_box& part, std::size_t at) {
                                   detail::copy_box_on_host<From, From>(
                                       part.packed_into(room(at), sizeof(From)), row_caching::cold);
                                 });
    detail::share_boxes<Runtime>(
        order, box, first, length, band, sizeof(To), [room](const view_box& part, std::size_t at) {
          detail::copy_box_on_host<From, To>(part.unpacked_from(room(at), sizeof(From)),
                                             row_caching::cold);
        });
  });
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
