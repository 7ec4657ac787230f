// What the iterators of Thrust and libcu++ are made of. Their system, the memory under them and the
// user's code in them all follow from this one table.
#pragma once

#include <thrust_like/traits/cccl.h>
#include <thrust_like/traits/system_tags.h>

#include <concepts>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

template <class Iterator>
struct home_of;

/// A proxy for an element in device memory, ours or Thrust's. `&` gives its pointer.
template <class T>
concept element_proxy = thrust_reference<T> || requires { typename T::wrapped_reference_hint; };

template <class... Types>
struct type_list {};

/// How an adaptor moves over one of its parts.
enum class walk {
  forward,
  backward,  // from just before it
  anywhere,  // in its allocation
  unknown,   // as `anywhere`, if it is used at all
};

template <walk How>
struct walking {};

/// An entry has the members of `made_of`. Those that show their parts call `visit(walking<How>(),
/// part)`.
template <class Iterator>
struct foreign {};

template <class Iterator>
concept foreign_iterator = requires { typename foreign<Iterator>::parts; };

template <class... Parts>
struct made_of {
  using parts = type_list<Parts...>;
  using functors = type_list<>;
  using home = common_home<typename home_of<Parts>::type...>;  // its `type` is the tag

  static constexpr bool repeats = false;          // two positions may be one element
  static constexpr bool only_wraps = false;       // it is `base()` under another name
  static constexpr bool computes_writes = false;  // what it is assigned is not its value type

  static void visit_parts(const auto& /*iterator*/, auto /*visit*/) {}
};

template <walk How, class Base, class... Functors>
struct over_base : made_of<Base> {
  using functors = type_list<Functors...>;
  static constexpr bool repeats = How == walk::anywhere || How == walk::unknown;

  static void visit_parts(const auto& iterator, auto visit) {
    visit(walking<How>(), iterator.base());
  }
};

/// `Function` is called with an `Argument` at each dereference.
template <class Base, class Function, class Argument>
struct transforming : over_base<walk::forward, Base, Function> {
  using reader = Function;
  using argument = Argument;
};

template <class Base, class... Functions>
struct transforming_writes : over_base<walk::forward, Base, Functions...> {
  static constexpr bool computes_writes = true;
};

/// Gives values from no memory. Copying one that is more than bytes is the user's code.
template <class Value>
struct generating : made_of<> {
  using functors = std::conditional_t<byte_copyable<Value>, type_list<>, type_list<Value>>;
};

template <class... Parts, class Visit>
void visit_tuple(const auto& all, Visit visit) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    (visit(walking<walk::forward>(), get<Index>(all)), ...);
  }(std::index_sequence_for<Parts...>());
}

#ifdef THRUST_LIKE_SEES_LIBCUDACXX
template <class Base>
struct foreign<::cuda::std::reverse_iterator<Base>> : over_base<walk::backward, Base> {};
#endif

#ifdef THRUST_LIKE_SEES_CUDA_ITERATORS
template <class Iterator>
  requires std::derived_from<
      Iterator, ::cuda::__counting_iterator_category<typename Iterator::value_type, void>>
struct foreign<Iterator> : generating<typename Iterator::value_type> {};

template <class T, class Index>
struct foreign<::cuda::constant_iterator<T, Index>> : generating<T> {};

template <>
struct foreign<::cuda::discard_iterator> : made_of<> {};

template <class Index, class Bijection>
struct foreign<::cuda::shuffle_iterator<Index, Bijection>> : made_of<> {
  using functors = type_list<Bijection>;
};

template <class Function, class Index>
struct foreign<::cuda::tabulate_output_iterator<Function, Index>> : made_of<> {
  using functors = type_list<Function>;
};

template <class Base, class Stride>
struct foreign<::cuda::strided_iterator<Base, Stride>> : over_base<walk::anywhere, Base> {};

template <class Function, class Base>
struct foreign<::cuda::transform_iterator<Function, Base>>
    : transforming<Base, Function, std::iter_reference_t<Base>> {};

template <class Function, class Base>
struct foreign<::cuda::transform_output_iterator<Function, Base>>
    : transforming_writes<Base, Function> {};

template <class Read, class Write, class Base>
struct foreign<::cuda::transform_input_output_iterator<Read, Write, Base>>
    : transforming_writes<Base, Read, Write> {};

// The accessors with reserved names are public but not promised, so each is asked for first.

template <class Elements, class Indices>
struct foreign<::cuda::permutation_iterator<Elements, Indices>> : made_of<Elements, Indices> {
  static constexpr bool repeats = true;

  static void visit_parts(const auto& iterator, auto visit) {
    if constexpr (requires { iterator.__index(); })
      visit(walking<walk::forward>(), iterator.__index());
    visit(walking<walk::anywhere>(), iterator.base());
  }
};

template <class... Parts>
struct foreign<::cuda::zip_iterator<Parts...>> : made_of<Parts...> {
  static void visit_parts([[maybe_unused]] const auto& iterator, [[maybe_unused]] auto visit) {
    if constexpr (requires { iterator.__iterators(); }) {
      detail::visit_tuple<Parts...>(iterator.__iterators(), visit);
    }
  }
};

template <class Function, class... Parts>
struct foreign<::cuda::zip_transform_iterator<Function, Parts...>> : made_of<Parts...> {
  using functors = type_list<Function>;
};
#endif

#ifdef THRUST_LIKE_SEES_THRUST
/// Our tag for one of Thrust's. Its OpenMP and TBB systems use the host's memory.
template <class System>
struct tag_for_thrusts {
#ifdef THRUST_LIKE_CPU_DEVICE
  static_assert(!thrust_cuda_policy<System>,
                "the CPU system cannot use Thrust's CUDA memory or policies");
#endif
  using type = std::conditional_t<thrust_cuda_policy<System>, device_system_tag,
                                  std::conditional_t<std::same_as<System, their::any_system_tag>,
                                                     any_system_tag, host_system_tag>>;
};

template <class Derived, class Value, class System, class Traversal, class Reference, class Offset>
System* system_of(
    const their::iterator_facade<Derived, Value, System, Traversal, Reference, Offset>*);
template <class Category, class System, class Traversal>
System* system_of(
    const their::detail::iterator_category_with_system_and_traversal<Category, System, Traversal>*);

template <class T>
concept states_system = requires(T* object) { detail::system_of(object); };

template <class T>
using stated_system_t = typename tag_for_thrusts<
    std::remove_pointer_t<decltype(detail::system_of(std::declval<T*>()))>>::type;

/// An iterator of which only the system is known. All of it is the user's code.
template <class Iterator, class Tag>
struct opaque : made_of<> {
  using value = typename Iterator::value_type;
  using reference = decltype(*std::declval<Iterator&>());
  using home = std::type_identity<Tag>;
  using functors = type_list<Iterator>;
  static constexpr bool computes_writes =
      std::is_class_v<reference> && !std::same_as<reference, value> && !element_proxy<reference>;
};

template <class Iterator, class Tag>
  requires requires { typename Iterator::raw_pointer; }
struct opaque<Iterator, Tag> : made_of<> {
  static constexpr bool plain = std::is_reference_v<typename Iterator::reference>;
  using home = std::type_identity<std::conditional_t<device_tag<Tag> && plain, universal_tag, Tag>>;
};

template <class Iterator>
concept shows_base =
    !requires { typename Iterator::raw_pointer; } && requires(const Iterator& at) { at.base(); };

template <class Iterator>
using base_t = std::remove_cvref_t<decltype(std::declval<const Iterator&>().base())>;

template <class Iterator, class Tag>
struct by_system : opaque<Iterator, Tag> {};

/// Thrust's counting iterator, known by its shape: its template parameters differ between versions.
template <shows_base Iterator, class Tag>
  requires std::is_arithmetic_v<base_t<Iterator>> &&
           std::same_as<base_t<Iterator>, typename Iterator::reference>
struct by_system<Iterator, Tag> : made_of<> {
  using home = std::type_identity<Tag>;
};

/// An adaptor that has its base's system is as open to a policy as its base.
template <shows_base Iterator, class Tag>
  requires(std::input_or_output_iterator<base_t<Iterator>> && !std::same_as<Tag, any_system_tag>)
struct by_system<Iterator, Tag> : opaque<Iterator, Tag> {
  using inherited = typename home_of<base_t<Iterator>>::type;
  using home =
      std::type_identity<std::conditional_t<std::derived_from<inherited, Tag>, inherited, Tag>>;

  static void visit_parts(const Iterator& iterator, auto visit) {
    visit(walking<walk::unknown>(), iterator.base());
  }
};

// Whatever states a system in one of Thrust's ways, and has no entry below: its pointers, CUB's
// iterators, the user's own.

template <states_system Iterator>
struct foreign<Iterator> : by_system<Iterator, stated_system_t<Iterator>> {};

template <class Iterator>
  requires(!states_system<Iterator> && states_system<typename Iterator::iterator_category>)
struct foreign<Iterator> : opaque<Iterator, stated_system_t<typename Iterator::iterator_category>> {
};

template <class Pointer>
struct foreign<their::detail::normal_iterator<Pointer>> : over_base<walk::forward, Pointer> {
  // A host_vector's, which no policy moves to the device.
  using home = std::conditional_t<std::is_pointer_v<Pointer>, std::type_identity<host_system_tag>,
                                  home_of<Pointer>>;
  static constexpr bool only_wraps = true;
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // a warning for those who use it
template <class T, class Index, class System>
struct foreign<their::constant_iterator<T, Index, System>> : generating<T> {};
#pragma GCC diagnostic pop

template <class System>
struct foreign<their::discard_iterator<System>> : made_of<> {
  static constexpr bool computes_writes = true;
};

#if THRUST_VERSION < 300100
template <class Base>
struct foreign<their::reverse_iterator<Base>> : over_base<walk::backward, Base> {};
#endif

template <class Function, class Base, class Reference, class Value>
struct foreign<their::transform_iterator<Function, Base, Reference, Value>>
    : transforming<Base, Function, const std::iter_value_t<Base>&> {};

template <class Function, class Base>
struct foreign<their::transform_output_iterator<Function, Base>>
    : transforming_writes<Base, Function> {};

template <class Read, class Write, class Base>
struct foreign<their::transform_input_output_iterator<Read, Write, Base>>
    : transforming_writes<Base, Read, Write> {};

template <class... Parts>
struct foreign<their::zip_iterator<::cuda::std::tuple<Parts...>>> : made_of<Parts...> {
  static void visit_parts(const auto& iterator, auto visit) {
    detail::visit_tuple<Parts...>(iterator.get_iterator_tuple(), visit);
  }
};

/// Dereferences to the iterator that it was made from, at any offset.
template <class Iterator>
struct revealing {
  using iterator_category = std::random_access_iterator_tag;
  using difference_type = std::ptrdiff_t;
  using value_type = Iterator;
  using reference = Iterator;
  using pointer = void;

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE revealing(const Iterator& source) : held(source) {}
  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE Iterator operator*() const { return held; }

  template <class Offset>
  THRUST_LIKE_INLINE const revealing& operator+(const Offset& /*offset*/) const {
    return *this;
  }

  Iterator held;
};

template <class Elements, class Indices>
struct foreign<their::permutation_iterator<Elements, Indices>> : made_of<Elements, Indices> {
  static constexpr bool repeats = true;

  // It has no accessor for its elements, but converts to a permutation of what they convert to.
  static void visit_parts(const auto& iterator, auto visit) {
    visit(walking<walk::forward>(), iterator.base());
    visit(walking<walk::anywhere>(),
          *their::permutation_iterator<revealing<Elements>, revealing<Indices>>(iterator));
  }
};
#endif

}  // namespace THRUST_LIKE_NAMESPACE::detail
