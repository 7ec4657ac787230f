// What an `mdspan` is, and whether its elements can be found by strides. It needs no header of one.
#pragma once

#include <thrust_like/traits/element.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE::detail {

inline constexpr std::size_t max_view_rank = 4;

template <class View>
concept any_view = requires(const View& view) {
  typename View::extents_type;
  typename View::layout_type;
  view.data_handle();
  view.mapping();
  view.accessor();
};

/// The accessor that a view's template would have had by default.
template <class View>
struct default_accessor_of {
  using type = void;
};

template <template <class...> class View, class T, class Extents, class... Rest>
  requires requires { typename View<T, Extents>::accessor_type; }
struct default_accessor_of<View<T, Extents, Rest...>> {
  using type = typename View<T, Extents>::accessor_type;
};

/// An accessor that declares a conversion to the default one says that both find the same elements.
/// One that only inherits from it may do anything.
template <class View, class Own = typename View::accessor_type,
          class Default = typename default_accessor_of<View>::type>
concept accesses_plainly =
    std::is_pointer_v<typename View::data_handle_type> && std::is_empty_v<Own> &&
    std::same_as<typename View::reference, typename View::element_type&> &&
    (std::same_as<Own, Default> ||
     (std::is_convertible_v<Own, Default> && !std::is_base_of_v<Default, Own>));

template <class From, class To>
concept view_elements_match =
    (std::same_as<From, To> && byte_copyable<To>) ||
    (built_in_scalar<From> && built_in_scalar<To> && std::is_assignable_v<To&, const From&>);

template <class Source, class Destination>
constexpr bool static_extents_match() {
  if (Source::rank() != Destination::rank()) return true;  // which has its own message
  for (std::size_t axis = 0; axis != Source::rank(); ++axis) {
    const std::size_t from = Source::static_extent(axis), to = Destination::static_extent(axis);
    if (from != to && from != SIZE_MAX && to != SIZE_MAX) return false;
  }
  return true;
}

/// False only after a `static_assert` has failed, so that the caller can spare the user the rest.
template <class Source, class Destination>
constexpr bool require_copyable_views() {
  using from = typename Source::element_type;
  using to = typename Destination::element_type;
  constexpr bool one_rank = Source::rank() == Destination::rank();
  constexpr bool low_rank = Source::rank() <= max_view_rank;
  constexpr bool fits = detail::static_extents_match<Source, Destination>();
  constexpr bool strided = Source::is_always_strided() && Destination::is_always_strided();
  constexpr bool plain = accesses_plainly<Source> && accesses_plainly<Destination>;
  constexpr bool writable = !std::is_const_v<to>;
  constexpr bool matched =
      view_elements_match<std::remove_const_t<from>, std::remove_const_t<to>> &&
      !std::is_volatile_v<from> && !std::is_volatile_v<to>;
  static_assert(one_rank, "the two views differ in rank");
  static_assert(low_rank, "a view that is copied has at most four dimensions");
  static_assert(fits, "the two views differ in a static extent");
  static_assert(strided, "a view that is copied needs a layout with strides");
  static_assert(plain,
                "a copy cannot honour this view's accessor: if it only indexes a pointer, convert "
                "the view to an mdspan with the default accessor");
  static_assert(writable, "the destination is a view of const elements");
  static_assert(matched,
                "views are copied between elements of one byte-copyable type, or of two built-in "
                "types, and not volatile");
  return one_rank && low_rank && fits && strided && plain && writable && matched;
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
