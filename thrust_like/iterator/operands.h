// The inputs of a functor as one iterator of plain values, which a kernel can load ahead.
#pragma once

#include <thrust_like/iterator/zip_iterator.h>

#include <cstddef>
#include <iterator>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Unlike a tuple, it is trivially copyable when its members are.
template <class... Values>
struct operands;

template <class First>
struct operands<First> {
  First first;

  template <class Use>
  THRUST_LIKE_DEVICE void give_to(Use use) const {
    use(first);
  }
};

template <class First, class Second>
struct operands<First, Second> {
  First first;
  Second second;

  template <class Use>
  THRUST_LIKE_DEVICE void give_to(Use use) const {
    use(first, second);
  }
};

template <class... Inputs>
class operand_iterator
    : public adaptor<operand_iterator<Inputs...>,
                     lockstep<std::index_sequence_for<Inputs...>, Inputs...>, Inputs...> {
 public:
  using value_type = operands<std::iter_value_t<Inputs>...>;
  using reference = value_type;

  operand_iterator() = default;
  explicit operand_iterator(const Inputs&... inputs)
      : operand_iterator::adaptor({tuple<Inputs...>(inputs...)}) {}

  THRUST_LIKE_INLINE reference operator*() const {
    return read(std::index_sequence_for<Inputs...>());
  }

  template <class Visit>
  void for_each_footprint(std::size_t count, Visit visit) const {
    this->position_.for_each_footprint(count, visit);
  }

 private:
  THRUST_LIKE_CALLS_EITHER_SIDE
  template <class Input>
  THRUST_LIKE_INLINE static std::iter_value_t<Input> value_at(const Input& position) {
    return *position;
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  template <std::size_t... Index>
  THRUST_LIKE_INLINE reference read(std::index_sequence<Index...> /*all*/) const {
    return {value_at(get<Index>(this->position_.all))...};
  }
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
