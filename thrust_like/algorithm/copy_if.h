// The `copy_if` verb.
#pragma once

#include <thrust_like/algorithm/placement.h>
#include <thrust_like/transfer/call_order.h>
#include <thrust_like/transfer/select.h>
#include <thrust_like/transfer/streamed.h>

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

THRUST_LIKE_BEGIN_CALLERS_CONVERSIONS

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

/// Whether some memory under `first` begins at `address`.
template <class Iterator>
bool begins_at(const Iterator& first, const void* address) {
  bool found = false;
  detail::for_each_footprint(first, 1, [&](const footprint& part) {
    found = found || (part.form != footprint::shape::deque && part.address == address);
  });
  return found;
}

/// Whether the kernel can write straight to an output in the device system. It cannot to another
/// device, nor to an input that it reads late. An empty vector's null pointer is no error unless
/// something is kept, which the copy from a buffer finds out.
template <policy Policy, bool ReadsLate, class Output, class... Inputs>
bool selects_directly(const Output& out, const Inputs&... inputs) {
  using runtime = runtime_for<Inputs..., Output>;
  if (detail::begins_at(out, nullptr)) return false;
  bool in_place = false;
  if constexpr (ReadsLate) {
    detail::for_each_footprint(out, 1, [&](const footprint& part) {
      in_place = in_place || (detail::begins_at(inputs, part.address) || ...);
    });
  }
  const context_id from = detail::resident_of<runtime, Policy>(inputs...).context;
  const context_id to = detail::resident_of<runtime, Policy>(out).context;
  return !in_place && (from == to || from == no_context || to == no_context);
}

inline no_stencil stencil_or_none() { return {}; }

template <class Stencil>
Stencil stencil_or_none(const Stencil& stencil) {
  return stencil;
}

template <policy Policy, class Output, class Predicate, class Input, class End, class... Stencil>
Output select_ranges(stream_order order, Output out, const Predicate& predicate, Input first,
                     End end, Stencil... stencil) {
  const auto kernel = [&](const auto& call, std::size_t length, const auto& to, const auto& from,
                          const auto&... tested) {
    using runtime = runtime_for<Input, Stencil..., Output>;
    detail::fetch_if_managed<runtime>({call.stream()}, from, length);
    (detail::fetch_if_managed<runtime>({call.stream()}, tested, length), ...);
    return detail::select_on_device(call, from, detail::stencil_or_none(tested...), length, to,
                                    predicate);
  };
  using value = std::iter_value_t<Input>;
  if constexpr (!counts_as_host<Output, Policy>) {
    constexpr bool reads_late = sizeof...(Stencil) > 0 || !loads_for_select<value>;
    if (detail::selects_directly<Policy, reads_late>(out, first, stencil...)) {
      return detail::run_streamed<void, Policy>(order, out, kernel, std::move(first),
                                                std::move(end), std::move(stencil)...);
    }
  }
  using buffered = std::conditional_t<side_of<Output, Policy> == side::either, void, value>;
  return detail::run_streamed<buffered, Policy>(order, std::move(out), kernel, std::move(first),
                                                std::move(end), std::move(stencil)...);
}

template <policy Policy, class Output, class Predicate, class Input, class Sentinel,
          class... Stencil>
Output copy_if_ranges(const Policy& policy, Output out, Predicate& predicate, Input first,
                      Sentinel last, Stencil... stencil) {
  [[maybe_unused]] const auto end = detail::count_or_end<Policy>("copy_if", first, last);
  const bool empty = !(first != last);
  const call_order order(policy, empty ? 0 : 1, out, first, stencil...);
  if (empty) return out;

  if constexpr (!on_one_side<Policy, Input, Stencil...>) {
    static_assert(on_one_side<Policy, Input, Stencil...>,
                  "a stencil must be in the system of its input: copy one range over first");
    return out;
  } else if constexpr (runs_on_device<Policy, Output, Input, Stencil...>) {
    return detail::select_ranges<Policy>(order, std::move(out), predicate, std::move(first), end,
                                         std::move(stencil)...);
  } else {
    detail::begin_host_loop(order, first, stencil...);
    using runtime = runtime_for<Output>;
    for (bool reached = false; first != last; ++first) {
      const auto keep = [&](auto&& element) {
        if (!std::exchange(reached, true)) detail::require_reach<side::host, runtime>(out);
        detail::assign_one(*out, std::forward<decltype(element)>(element));
        ++out;
      };
      if constexpr (sizeof...(Stencil) > 0) {
        if (predicate(*stencil...)) keep(*first);
        (static_cast<void>(++stencil), ...);
      } else if (auto&& element = *first; predicate(element)) {
        keep(std::forward<decltype(element)>(element));
      }
    }
    return out;
  }
}

}  // namespace detail

namespace detail::verbs {

template <policy Policy, class Input, class Sentinel, class Output, class Predicate>
Output copy_if(const Policy& policy, Input first, Sentinel last, Output out, Predicate predicate) {
  return detail::copy_if_ranges(policy, std::move(out), predicate, std::move(first),
                                std::move(last));
}

template <policy Policy, class Input, class Sentinel, class Stencil, class Output, class Predicate>
Output copy_if(const Policy& policy, Input first, Sentinel last, Stencil stencil, Output out,
               Predicate predicate) {
  return detail::copy_if_ranges(policy, std::move(out), predicate, std::move(first),
                                std::move(last), std::move(stencil));
}

}  // namespace detail::verbs

/// `copy_if([policy,] first, last, [stencil,] out, predicate)` copies, in order, the elements that
/// `predicate` accepts, or whose element of `stencil` it accepts, and returns the end of the
/// output, which may begin where the input does. The stencil is in the input's system, and the
/// output in either. `predicate` runs once per element, where `transform`'s functor would, and only
/// what is kept comes down to the host. It always blocks, and throws as `copy` does.
THRUST_LIKE_DEFINE_VERB(copy_if);

}  // namespace THRUST_LIKE_NAMESPACE

THRUST_LIKE_END_CALLERS_CONVERSIONS
