// Makes an assignment that only the host can run a compile error in a kernel.
#pragma once

#include <thrust_like/memory/tagged_ptr.h>

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

THRUST_LIKE_BEGIN_CALLERS_CONVERSIONS

namespace THRUST_LIKE_NAMESPACE::detail {

template <class Target, class Source>
THRUST_LIKE_DEVICE void prove_assigns_on_device(
    std::remove_reference_t<unproxied_t<Target>>* to = nullptr,
    std::remove_reference_t<unproxied_t<Source>>* from = nullptr);

template <class Target, class Source, std::size_t... Index>
THRUST_LIKE_DEVICE void prove_members_assign(std::index_sequence<Index...> /*all*/) {
  (detail::prove_assigns_on_device<std::tuple_element_t<Index, Target>&,
                                   const std::tuple_element_t<Index, Source>&>(),
   ...);
}

template <class Reference>
concept zipped = requires { typename Reference::zipped_indices; };

/// Never called, as `prove_runs_on_device`: nvcc would drop a call of host code with a warning.
template <class Target, class Source>
THRUST_LIKE_DEVICE void prove_assigns_on_device(
    [[maybe_unused]] std::remove_reference_t<unproxied_t<Target>>* to,
    [[maybe_unused]] std::remove_reference_t<unproxied_t<Source>>* from) {
  using target = std::remove_reference_t<unproxied_t<Target>>;
  using source = std::remove_reference_t<unproxied_t<Source>>;
  if constexpr (tuples_alike<target, source> && (zipped<target> || zipped<source>)) {
    detail::prove_members_assign<std::remove_cv_t<target>, std::remove_cv_t<source>>(
        std::make_index_sequence<std::tuple_size_v<target>>());
  } else if constexpr (!assigns_as_bytes<target&, source&>) {
    *to = static_cast<unproxied_t<Source>>(*from);
  }
}

}  // namespace THRUST_LIKE_NAMESPACE::detail

THRUST_LIKE_END_CALLERS_CONVERSIONS
