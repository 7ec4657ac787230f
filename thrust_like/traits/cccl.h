// Names from Thrust and libcu++, declared without the cost of their headers. Whichever library a
// file includes first, it gets the same meaning. With neither on the path this declares nothing.
#pragma once

#include <thrust_like/traits/element.h>

#if __has_include(<cuda/__cccl_config>) && __has_include(<cuda/std/detail/__config>)
#include <cuda/std/detail/__config>
#define THRUST_LIKE_SEES_LIBCUDACXX
#if __has_include(<thrust/detail/config.h>)
#include <thrust/detail/config.h>
#define THRUST_LIKE_SEES_THRUST
#endif
#endif

// To Thrust the CPU system's memory is the host's, which it reads and writes through our proxies.
#if defined(THRUST_LIKE_SEES_THRUST) && !defined(THRUST_LIKE_CPU_DEVICE)
#define THRUST_LIKE_SHARES_THRUSTS_DEVICE
#endif

// clang-format off
// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-std-namespace-modification)
#ifdef THRUST_LIKE_SEES_LIBCUDACXX
#ifdef _CCCL_BEGIN_NAMESPACE_CUDA_STD
_CCCL_BEGIN_NAMESPACE_CUDA_STD
#else
_LIBCUDACXX_BEGIN_NAMESPACE_STD
#endif
template <class, class> struct _CCCL_TYPE_VISIBILITY_DEFAULT pair;
template <class...> class _CCCL_TYPE_VISIBILITY_DEFAULT tuple;
template <class> class _CCCL_TYPE_VISIBILITY_DEFAULT reverse_iterator;
#ifdef _CCCL_BEGIN_NAMESPACE_CUDA_STD
_CCCL_END_NAMESPACE_CUDA_STD
#else
_LIBCUDACXX_END_NAMESPACE_STD
#endif

#if CCCL_VERSION >= 3002000
#define THRUST_LIKE_SEES_CUDA_ITERATORS
_CCCL_BEGIN_NAMESPACE_CUDA
// The base of counting_iterator, whose own declaration needs libcu++'s concepts.
template <class, class> struct __counting_iterator_category;
class discard_iterator;
template <class, class> class constant_iterator;
template <class, class> class permutation_iterator;
template <class, class> class shuffle_iterator;
template <class, class> class strided_iterator;
template <class, class> class tabulate_output_iterator;
template <class, class> class transform_iterator;
template <class, class> class transform_output_iterator;
template <class, class, class> class transform_input_output_iterator;
template <class...> class zip_iterator;
template <class, class...> class zip_transform_iterator;
_CCCL_END_NAMESPACE_CUDA
#endif
#endif

#ifdef THRUST_LIKE_SEES_THRUST
THRUST_NAMESPACE_BEGIN
struct any_system_tag;
template <class> struct iterator_system;
template <class> class device_ptr;
template <class, class, class> class reference;
template <class, class, class, class, class, class> class iterator_facade;
template <class, class, class> class constant_iterator;
template <class> class discard_iterator;
template <class, class> class permutation_iterator;
template <class, class, class, class> class transform_iterator;
template <class, class> class transform_output_iterator;
template <class, class, class> class transform_input_output_iterator;
template <class> class zip_iterator;
#if THRUST_VERSION < 300100  // later it is libcu++'s
template <class> class reverse_iterator;
#endif

namespace detail {
template <class> struct execution_policy_base;
template <class> struct iterator_category_to_system;
template <class, class, class> struct iterator_category_with_system_and_traversal;
template <class> class normal_iterator;
template <class, class> class vector_base;
}  // namespace detail

namespace cuda_cub {
struct tag;
struct execute_on_stream;
struct execute_on_stream_nosync;
template <class> struct execution_policy;
}  // namespace cuda_cub
THRUST_NAMESPACE_END
#endif
// NOLINTEND(bugprone-reserved-identifier,bugprone-std-namespace-modification)
// clang-format on

namespace THRUST_LIKE_NAMESPACE {

#ifdef THRUST_LIKE_SEES_LIBCUDACXX
template <class First, class Second>
inline constexpr bool enable_byte_copy<::cuda::std::pair<First, Second>> =
    enable_byte_copy<First> && enable_byte_copy<Second>;

template <class... Members>
inline constexpr bool enable_byte_copy<::cuda::std::tuple<Members...>> =
    (enable_byte_copy<Members> && ...);
#endif

namespace detail {

/// `T`, which a template does not need complete until it is instantiated for `Argument`.
template <class T, class Argument>
using deferred_t = std::conditional_t<std::is_void_v<Argument*>, Argument, T>;

#ifdef THRUST_LIKE_SEES_THRUST
namespace their = THRUST_NS_QUALIFIER;

// Each of these deduces a base class, and is never called.
template <class Derived>
Derived* as_policy(const their::detail::execution_policy_base<Derived>*);
template <class Derived>
void as_cuda_policy(const their::cuda_cub::execution_policy<Derived>*);
template <class T, class Pointer, class Derived>
void as_reference(const their::reference<T, Pointer, Derived>*);
template <class T, class Allocator>
void as_vector(const their::detail::vector_base<T, Allocator>*);

/// A policy of Thrust's or one of its system tags, which are policies too.
template <class T>
concept thrust_policy = requires(T* object) { detail::as_policy(object); };

template <class T>
concept thrust_cuda_policy = requires(T* object) { detail::as_cuda_policy(object); };

template <class T>
concept thrust_reference = requires(T* object) { detail::as_reference(object); };

template <class T>
concept thrust_vector = requires(T* object) { detail::as_vector(object); };

template <class Pointer>
concept thrust_device_ptr =
    std::same_as<Pointer, their::device_ptr<std::remove_pointer_t<typename Pointer::raw_pointer>>>;
#else
template <class T>
concept thrust_policy = false;
template <class T>
concept thrust_reference = false;
template <class T>
concept thrust_vector = false;
template <class T>
concept thrust_device_ptr = false;
#endif

}  // namespace detail
}  // namespace THRUST_LIKE_NAMESPACE
