// The `transform` verb.
#pragma once

#include <thrust_like/algorithm/copy.h>
#include <thrust_like/algorithm/placement.h>
#include <thrust_like/iterator/transform_iterator.h>
#include <thrust_like/iterator/zip_iterator.h>
#include <thrust_like/transfer/apply.h>
#include <thrust_like/transfer/streamed.h>

#include <cstddef>
#include <iterator>
#include <tuple>
#include <type_traits>
#include <utility>

THRUST_LIKE_BEGIN_CALLERS_CONVERSIONS

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

/// Host code cannot learn what such a functor returns.
template <class Function>
inline constexpr bool device_lambda =
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
    __nv_is_extended_device_lambda_closure_type(Function);
#else
    false;
#endif

/// A `Result` that refers to nothing, since what it refers to stays on the device.
template <class Result>
struct detached {
  using type = Result;
};

template <class Result>
using detached_t = typename detached<std::remove_cvref_t<Result>>::type;

template <element_proxy Proxy>
struct detached<Proxy> {
  using type = typename Proxy::value_type;
};

template <template <class...> class Tuple, class... Members>
  requires tuples_alike<Tuple<Members...>, std::tuple<Members...>>
struct detached<Tuple<Members...>> {
  using type = std::conditional_t<zipped<Tuple<Members...>>, tuple<detached_t<Members>...>,
                                  Tuple<detached_t<Members>...>>;
};

/// The type in which results come down to the host: the functor's, or else the output's.
template <class Function, class Output, class... Inputs>
struct result_on_wire {
  using type = detached_t<decltype(std::declval<Function&>()(
      std::declval<const std::iter_value_t<Inputs>&>()...))>;
};

template <class Output>
struct taken_value : output_value<Output> {};

template <class Inserter>
  requires requires { typename Inserter::container_type; }
struct taken_value<Inserter> : output_value<typename Inserter::container_type::iterator> {};

template <class Function, class Output, class... Inputs>
  requires device_lambda<Function>
struct result_on_wire<Function, Output, Inputs...> : taken_value<Output> {
  static_assert(!std::is_void_v<typename taken_value<Output>::type>,
                "neither a __device__ lambda nor this output tells the host the type of the "
                "results: make the lambda __host__ __device__, or use a function object");
};

/// Calls a functor with the two members of a zipped element.
template <class Function>
struct unzipped {
  Function function;

  template <class Zipped>
  auto operator()(const Zipped& both) {
    return function(get<0>(both), get<1>(both));
  }
};

}  // namespace detail

template <class Function>
inline constexpr bool enable_parallel<detail::unzipped<Function>> = enable_parallel<Function>;

namespace detail {

template <class Function, class First>
auto transformed_on_host(const Function& function, const First& first) {
  return transform_iterator<Function, First>(first, function);
}

template <class Function, class First, class Second>
auto transformed_on_host(const Function& function, const First& first, const Second& second) {
  return detail::transformed_on_host(unzipped<Function>{function},
                                     zip_iterator<tuple<First, Second>>(first, second));
}

template <policy Policy, class Output, class Function, class First, class Sentinel, class... Others>
Output transform_ranges(const Policy& policy, Output out, Function& function, First first,
                        Sentinel last, Others... others) {
  constexpr bool measured = measurable<First, Sentinel>;
  const auto end = detail::count_or_end<Policy>("transform", first, last);
  const bool empty = !(first != last);
  const call_order order(policy, empty ? 0 : 1, out, first, others...);
  if (empty) return out;

  if constexpr (runs_on_device<Policy, Output, First, Others...>) {
    [[maybe_unused]] const auto kernel = [&](const auto& call, std::size_t length, const auto& to,
                                             const auto&... from) {
      detail::apply_on_device({call.stream()}, length, to, function, from...);
      return length;
    };
    if constexpr (counts_as_host<Output, Policy>) {
      using result = typename result_on_wire<Function, Output, First, Others...>::type;
      return detail::run_streamed<result, Policy>(order, std::move(out), kernel, std::move(first),
                                                  end, std::move(others)...);
    } else if constexpr ((counts_as_host<First, Policy> || ... || counts_as_host<Others, Policy>)) {
      return detail::run_streamed<void, Policy>(order, out, kernel, std::move(first), end,
                                                std::move(others)...);
    } else {
      detail::apply_on_device(order, end, out, function, first, others...);
      return detail::advanced(out, end);
    }
  } else if constexpr (measured && enable_parallel<Function> &&
                       (random_access<First> && ... && random_access<Others>)) {
    return verbs::copy_n(order.passed_on<Policy>(),
                         detail::transformed_on_host(function, first, others...), end,
                         std::move(out));
  } else {
    // One functor sees every element, which an iterator's copies of it would not.
    detail::begin_host_loop(order, out, first, others...);
    for (; first != last; ++first, ++out) {
      detail::assign_one(*out, function(*first, *others...));
      (static_cast<void>(++others), ...);
    }
    return out;
  }
}

}  // namespace detail

namespace detail::verbs {

template <policy Policy, class Input, class Sentinel, class Output, class Function>
Output transform(const Policy& policy, Input first, Sentinel last, Output out, Function function) {
  return detail::transform_ranges(policy, std::move(out), function, std::move(first),
                                  std::move(last));
}

template <policy Policy, class First, class Sentinel, class Second, class Output, class Function>
Output transform(const Policy& policy, First first, Sentinel last, Second second, Output out,
                 Function function) {
  return detail::transform_ranges(policy, std::move(out), function, std::move(first),
                                  std::move(last), std::move(second));
}

}  // namespace detail::verbs

/// `transform([policy,] first, last, [second,] out, function)` gives what `std::transform` gives,
/// with each range in either system, and returns the end of the output, which may be an input.
/// `function` runs on the device if any range is there or the policy says so. Host ranges then pass
/// through it in steps, in bounded memory, and the call blocks whatever the policy. Otherwise it
/// waits and throws as `copy` does.
THRUST_LIKE_DEFINE_VERB(transform);

}  // namespace THRUST_LIKE_NAMESPACE

THRUST_LIKE_END_CALLERS_CONVERSIONS
