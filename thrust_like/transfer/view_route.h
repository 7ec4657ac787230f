// The choice of route for a copy between two views, from their strides and where they turn out to
// be.
#pragma once

#include <thrust_like/transfer/copy_bytes.h>
#include <thrust_like/transfer/managed.h>
#include <thrust_like/transfer/sides.h>
#include <thrust_like/transfer/view_on_host.h>
#include <thrust_like/transfer/view_staged.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

// The device fetches each row of pinned memory with requests of its own. Workers pack shorter rows
// faster than that, if there are enough to wake them for.
inline constexpr std::size_t min_direct_row_bytes = 512;  // by a kernel
inline constexpr std::size_t min_copied_row_bytes = 64;   // by the system's copy of rows
inline constexpr std::size_t min_packed_pinned_bytes = min_waking_bytes;
// The system's copy of rows leaves the multiprocessors free, but each call costs microseconds.
inline constexpr std::size_t min_row_copy_bytes = mib;

/// What a copy moves at a time from `View`, when the other view is `Partner`.
template <class View, class Partner, class T = typename View::value_type>
using view_unit_t =
    std::conditional_t<std::same_as<T, typename Partner::value_type>,
                       raw_word<std::min<std::size_t>(alignof(T), vector_bytes)>, T>;

[[noreturn]] inline void throw_view_too_long() {
  throw std::length_error("thrust_like::copy: a view is larger than an address space");
}

/// The stride of an axis in bytes. Adds what it spans to `reach`.
template <class View>
std::ptrdiff_t byte_stride(const View& view, std::size_t axis, std::size_t& reach) {
  constexpr std::size_t size = sizeof(typename View::value_type);
  const auto steps = static_cast<std::size_t>(view.extent(axis)) - 1;
  if (steps == 0) return 0;
  const auto stride = static_cast<std::ptrdiff_t>(view.stride(axis));
  // Half, so that one step past the end can be worked out too.
  if (magnitude(stride) > (PTRDIFF_MAX / 2 - reach) / size / steps) throw_view_too_long();
  reach += magnitude(stride) * size * steps;
  return times(size, stride);
}

template <class View, std::size_t... Axis>
auto* first_element(const View& view, std::index_sequence<Axis...> /*all*/) {
  require_address(view.data_handle());
  return view.data_handle() + view.mapping()(typename View::index_type{Axis * 0}...);
}

/// The copy in its target's order, with null addresses if it is empty. Throws if it cannot be made.
template <class Source, class Destination>
view_box box_of(const Source& source, const Destination& destination) {
  constexpr std::size_t from_size = sizeof(view_unit_t<Source, Destination>);
  constexpr std::size_t to_size = sizeof(view_unit_t<Destination, Source>);
  view_box box;
  bool empty = false;
  for (std::size_t axis = 0; axis != Source::rank(); ++axis) {
    const auto from = static_cast<std::size_t>(source.extent(axis));
    const auto to = static_cast<std::size_t>(destination.extent(axis));
    empty = empty || from == 0;
    if (from == to) continue;
    throw std::invalid_argument(
        formatted("thrust_like::copy: extent %zu is %zu in the source and %zu in the destination",
                  axis, from, to));
  }
  if (empty) return box;

  constexpr auto all = std::make_index_sequence<Source::rank()>();
  box.from = reinterpret_cast<const std::byte*>(detail::first_element(source, all));
  box.to = reinterpret_cast<std::byte*>(detail::first_element(destination, all));
  box.add({sizeof(typename Source::value_type) / from_size, from_size, to_size});
  if constexpr (Source::rank() > 0) {
    for (std::size_t axis = 0, read = 0, written = 0; axis != Source::rank(); ++axis) {
      const auto extent = static_cast<std::size_t>(source.extent(axis));
      if (extent > max_count<raw_word<vector_bytes>> / box.count()) throw_view_too_long();
      box.add({extent, detail::byte_stride(source, axis, read),
               detail::byte_stride(destination, axis, written)});
    }
  }
  box = box.in_order_of(target_end);
  if (target_is_nested(box, to_size)) return box;
  throw std::invalid_argument(
      "thrust_like::copy: the destination's elements may alias: each of its strides has to step "
      "over all that the smaller ones span");
}

/// The facts of a whole view. One that is only partly pinned counts as pageable, but keeps its
/// `base`.
template <device_runtime Runtime>
pointer_facts locate_view(view_span span) {
  const pointer_facts facts = Runtime::locate(span.first);
  return facts.on_host() && !facts.pinned_for(span.bytes) ? pointer_facts{.base = facts.base}
                                                          : facts;
}

/// By the system's copy of rows, between the host and the device.
template <device_runtime Runtime>
void copy_rows_across(stream_order order, const row_copies& copies, const pointer_facts& source,
                      const pointer_facts& target) {
  const bool pageable = source.kind == memory_kind::pageable;
  const trace_range traced(pageable           ? "pageable upload"
                           : source.on_host() ? "pinned upload"
                                              : "pinned download");
  const stream_call<Runtime> call(
      detail::order_beside<Runtime>(order, source.on_host() ? target : source));
  if (pageable) call.catch_up();  // it reads ahead of the stream
  copies.queue(call);
  call.wait();
}

/// Has the device read or write a pinned view itself, where that is faster or the call leaves no
/// choice. Says whether it did. Both views are pinned, or else one is the device's.
template <class From, class To, bool Kernels, device_runtime Runtime>
bool copy_pinned_view(stream_order order, const view_box& box, view_overlap overlap,
                      const pointer_facts& source, const pointer_facts& target) {
  if constexpr (std::same_as<From, To> ||
                (Kernels && converts_alike<From, To> && device_copies<From, To, Kernels>)) {
    const bool crosses = source.on_host() != target.on_host();
    const pointer_facts& resident = source.on_host() ? target : source;
    if (std::same_as<From, To> && crosses) {
      const row_copies copies(box, sizeof(To));
      if (copies.row_bytes >= min_copied_row_bytes &&
          (copies.planes.rank == 0 ||
           copies.row_bytes * copies.rows.extent >= min_row_copy_bytes)) {
        detail::copy_rows_across<Runtime>(order, copies, source, target);
        return true;
      }
    }
    const view_end end = source.on_host() ? source_end : target_end;
    const std::size_t size = source.on_host() ? sizeof(From) : sizeof(To);
    const bool long_rows =
        size == std::min(sizeof(From), sizeof(To)) &&
        box.in_order_of(end).dense_count(end, size) * size >= min_direct_row_bytes;
    const bool faster =
        Kernels && crosses && (long_rows || box.count() * size < min_packed_pinned_bytes);
    if (faster || detail::left_to_device<Runtime>(order)) {
      detail::copy_view_on_device<From, To, Kernels, Runtime>(
          detail::order_beside<Runtime>(order, resident), box, overlap);
      return true;
    }
  }
  return false;
}

/// Leaves a short blocking upload to the system's own staging, which is quicker to start. Says
/// whether it did.
template <device_runtime Runtime>
bool upload_few_rows(stream_order order, const view_box& box, std::size_t size,
                     const pointer_facts& source, const pointer_facts& target) {
  if (!order.waits || box.count() * size >= min_pipeline_bytes) return false;
  const row_copies copies(box, size);
  if (copies.planes.rank > 0 || copies.row_bytes < min_copied_row_bytes) return false;
  if (source.base != nullptr) return false;  // pinned, or partly so
  detail::copy_rows_across<Runtime>(order, copies, source, target);
  return true;
}

/// `box` is what `box_of` gave.
template <class From, class To, bool Kernels, device_runtime Runtime>
void route_view(stream_order order, const view_box& box) {
  const std::size_t count = box.count();
  const view_span read = box.span(source_end, sizeof(From));
  const view_span written = box.span(target_end, sizeof(To));
  const pointer_facts source = detail::locate_view<Runtime>(read);
  const pointer_facts target = detail::locate_view<Runtime>(written);
  // A view that is mostly gaps would bring pages that nobody asked for.
  const auto fetch = [&](const pointer_facts& facts, view_span span, std::size_t size) {
    if (facts.kind != memory_kind::managed || span.bytes / 2 > count * size) return;
    detail::fetch_if_managed<Runtime>(order, span.first, span.bytes);
  };
  fetch(target, written, sizeof(To));
  if (!target.on_host()) fetch(source, read, sizeof(From));

  if (std::same_as<From, To> && view_box(box).take_run(sizeof(From), sizeof(To)) == count) {
    return detail::copy_bytes<Runtime>(order, box.to, box.from, written.bytes);
  }
  const view_overlap overlap = detail::overlap_of<From, To>(box);
  if (source.on_host() || target.on_host()) {
    if (source.kind != memory_kind::pageable && target.kind != memory_kind::pageable &&
        detail::copy_pinned_view<From, To, Kernels, Runtime>(order, box, overlap, source, target)) {
      return;
    }
    if (!target.on_host()) {
      if (std::same_as<From, To> &&
          detail::upload_few_rows<Runtime>(order, box, sizeof(To), source, target)) {
        return;
      }
      return detail::stage_view<direction::to_device, From, To, Kernels, Runtime>(order, box,
                                                                                  target);
    }
    if (!source.on_host()) {
      return detail::stage_view<direction::to_host, From, To, Kernels, Runtime>(order, box, source);
    }
    return detail::copy_view_on_host<From, To, Runtime>(order, box, overlap);
  }

  if constexpr (!device_copies<From, To, Kernels>) {
    detail::convert_view_on_host<From, To, Kernels, Runtime>(order, box, overlap, source, target);
  } else if (source.kind == memory_kind::device && target.kind == memory_kind::device &&
             source.context != target.context && source.context != no_context &&
             target.context != no_context) {
    detail::copy_view_between_devices<From, To, Kernels, Runtime>(order, box, source, target);
  } else {
    detail::copy_view_on_device<From, To, Kernels, Runtime>(
        detail::order_beside<Runtime>(order, target.kind == memory_kind::device ? target : source),
        box, overlap);
  }
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
