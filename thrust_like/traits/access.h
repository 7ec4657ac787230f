// How a range may be accessed: whether threads can share it out, and which memory it touches.
#pragma once

#include <thrust_like/traits/iterator.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE::detail {

struct access_facts {
  bool parallel_reads = true;
  bool parallel_writes = true;
  bool has_functor = false;
  bool users_iterator = false;  // one that is parallel only because the user says so

  /// The facts of an iterator that does what both do.
  constexpr access_facts operator&(access_facts other) const {
    return {parallel_reads && other.parallel_reads, parallel_writes && other.parallel_writes,
            has_functor || other.has_functor, users_iterator || other.users_iterator};
  }
};

/// One of ours, which states its own `access` and has `for_each_footprint`.
template <class Iterator>
concept library_adaptor = std::same_as<decltype(Iterator::access), const access_facts>;

template <class Iterator>
concept deque_iterator =
    std::random_access_iterator<Iterator> &&
    std::is_lvalue_reference_v<std::iter_reference_t<Iterator>> &&
    std::movable<std::iter_value_t<Iterator>> &&
    (std::same_as<Iterator, typename std::deque<std::iter_value_t<Iterator>>::iterator> ||
     std::same_as<Iterator, typename std::deque<std::iter_value_t<Iterator>>::const_iterator>);

template <class... Parts, class... Functors>
constexpr access_facts access_through(type_list<Parts...> /*parts*/,
                                      type_list<Functors...> /*functors*/);

template <class Iterator>
inline constexpr access_facts access_of = [] {
  if constexpr (enable_parallel<Iterator> || contiguous<Iterator>) {
    return access_facts{random_access<Iterator>, random_access<Iterator>, false,
                        !contiguous<Iterator>};
  } else if constexpr (library_adaptor<Iterator>) {
    return Iterator::access;
  } else if constexpr (foreign_iterator<Iterator>) {
    using entry = foreign<Iterator>;
    return detail::access_through(typename entry::parts(), typename entry::functors()) &
           access_facts{.parallel_writes = !entry::repeats};
  } else {
    return access_facts{deque_iterator<Iterator>, deque_iterator<Iterator>};
  }
}();

template <class... Parts, class... Functors>
constexpr access_facts access_through(type_list<Parts...> /*parts*/,
                                      type_list<Functors...> /*functors*/) {
  constexpr bool parallel = (enable_parallel<Functors> && ...);
  return (access_facts{parallel, parallel, sizeof...(Functors) > 0} & ... & access_of<Parts>);
}

/// Whether threads may share out the assignments of `Source`s to an `Output` range.
template <class Output, class Source>
concept writes_in_parallel = access_of<Output>.parallel_writes &&
                             (std::is_void_v<output_value_t<Output>> ||
                              assigns_in_parallel<output_value_t<Output>, Source>::value);

template <class Input, class Output>
concept copies_in_parallel =
    access_of<Input>.parallel_reads && writes_in_parallel<Output, std::iter_value_t<Input>>;

/// Whether a copy may go on after its call has returned: it runs none of the user's code.
template <class Input, class Output, access_facts Both = access_of<Input> & access_of<Output>>
concept copies_unattended =
    copies_in_parallel<Input, Output> && !Both.has_functor && !Both.users_iterator &&
    std::is_trivially_destructible_v<Input> && std::is_trivially_destructible_v<Output> &&
    (std::is_void_v<output_value_t<Output>> ||
     assigns_by_itself<output_value_t<Output>, std::iter_value_t<Input>>::value);

/// Memory that a range touches.
struct footprint {
  enum class shape {
    run,        // `bytes` from `address`, a `stride` at a time; backward if that is negative
    scattered,  // anywhere in the allocation that holds `address`
    deque,      // somewhere in a `std::deque`
  };

  shape form;
  const void* address = nullptr;
  std::size_t bytes = 0;
  std::ptrdiff_t stride = 0;
  bool bare = false;
};

template <walk How, class Iterator, class Visit>
void for_each_footprint_of_walk(const Iterator& start, std::size_t count, Visit visit);

/// Calls `visit(footprint)` for each part of `count` elements from `first` that is known.
template <class Iterator, class Visit>
void for_each_footprint(const Iterator& first, std::size_t count, Visit visit) {
  if constexpr (contiguous<Iterator>) {
    using element = std::remove_cv_t<element_t<Iterator>>;
    visit(footprint{footprint::shape::run, const_cast<const element*>(detail::raw_address(first)),
                    count * sizeof(element), sizeof(element), std::is_pointer_v<Iterator>});
  } else if constexpr (library_adaptor<Iterator>) {
    first.for_each_footprint(count, visit);
  } else if constexpr (foreign_iterator<Iterator>) {
    foreign<Iterator>::visit_parts(first, [&]<walk How>(walking<How>, const auto& part) {
      detail::for_each_footprint_of_walk<How>(part, count, visit);
    });
  } else if constexpr (deque_iterator<Iterator>) {
    visit(footprint{footprint::shape::deque});
  }
}

/// As `for_each_footprint`, for the base of an adaptor that moves over it in this way.
template <walk How, class Iterator, class Visit>
void for_each_footprint_of_walk(const Iterator& start, [[maybe_unused]] std::size_t count,
                                Visit visit) {
  if constexpr (How == walk::forward) {
    detail::for_each_footprint(start, count, visit);
  } else if constexpr (How == walk::backward) {
    // Without random access no copy runs out of order, and any one element will do.
    const std::size_t known = random_access<Iterator> ? count : 1;
    Iterator first = start;
    if constexpr (random_access<Iterator>) {
      first += -static_cast<std::iter_difference_t<Iterator>>(known);
    } else {
      --first;
    }
    detail::for_each_footprint(first, known, [&](footprint part) {
      part.stride = -part.stride;
      visit(part);
    });
  } else {
    detail::for_each_footprint(start, 1, [&](footprint part) {
      if (How == walk::unknown && part.address == nullptr) return;
      part.form = footprint::shape::scattered;
      visit(part);
    });
  }
}

/// Whether writing one element of an output might change another element of an input, so that the
/// order of the assignments matters. `together(a, b)` says if two addresses may share an
/// allocation.
template <class Input, class Output, class Together>
bool may_interfere(const Input& first, std::size_t count, const Output& out, Together together) {
  using enum footprint::shape;
  const auto clash = [&](const footprint& read, const footprint& written) {
    if (read.form == scattered || written.form == scattered) {
      return together(read.address, written.address);
    }
    if (read.form == deque || written.form == deque) return read.form == written.form;
    const auto from = reinterpret_cast<std::uintptr_t>(read.address);
    const auto to = reinterpret_cast<std::uintptr_t>(written.address);
    const bool in_place = from == to && read.stride == written.stride;
    return !in_place && from < to + written.bytes && to < from + read.bytes;
  };
  bool found = false;
  detail::for_each_footprint(first, count, [&](const footprint& read) {
    detail::for_each_footprint(
        out, count, [&](const footprint& written) { found = found || clash(read, written); });
  });
  return found;
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
