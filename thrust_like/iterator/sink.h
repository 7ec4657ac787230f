// An output that does something other than assign, which lets a copy construct, destroy or compare.
#pragma once

#include <thrust_like/iterator/adaptor.h>
#include <thrust_like/iterator/boxed.h>

#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// `*sink = value` calls `operation(position, value)`. It has no value type, so a route brings it
/// the input's elements unconverted. `Parallel` says that the operation may run on any host thread.
template <class Base, class Operation, bool Parallel>
class sink : public adaptor<sink<Base, Operation, Parallel>, Base, Base> {
 public:
  struct reference {
    Base position;
    mutable boxed<Operation> operation;

    THRUST_LIKE_CALLS_EITHER_SIDE
    template <class Value>
    THRUST_LIKE_INLINE const reference& operator=(Value&& value) const {
      operation.get()(position, std::forward<Value>(value));
      return *this;
    }
  };
  using value_type = void;

  static constexpr access_facts access =
      access_of<Base> & access_facts{.parallel_writes = Parallel};

  sink() = default;
  sink(Base position, const Operation& operation)
      : sink::adaptor(std::move(position)), operation_(operation) {}

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE reference operator*() const { return {this->position_, operation_}; }
  const Base& base() const { return this->position_; }
  const Operation& operation() const { return operation_.get(); }

 private:
  mutable boxed<Operation> operation_;
};

template <bool Parallel = false, class Base, class Operation>
sink<Base, Operation, Parallel> make_sink(Base position, const Operation& operation) {
  return {std::move(position), operation};
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
