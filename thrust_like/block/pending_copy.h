// What copy_async returns: a copy that the group has yet to wait for.
#pragma once

#include <thrust_like/block/cp_async.h>
#include <thrust_like/block/group.h>

#include <concepts>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Stands for a group of the caller's, whose barrier may depend on its identity.
template <class Group>
class borrowed_group {
 public:
  THRUST_LIKE_INLINE borrowed_group(Group& group) : group_(&group) {}
  THRUST_LIKE_INLINE auto thread_index() const { return detail::place_in(*group_).rank; }
  THRUST_LIKE_INLINE auto block_dimension() const { return detail::place_in(*group_).size; }
  THRUST_LIKE_INLINE void barrier() const { detail::synchronize_group(*group_); }

 private:
  Group* group_;
};

/// A group is kept by value if it is a temporary, or a mere handle: copyable, and usable as const.
template <class Argument, class Group = std::remove_cvref_t<Argument>>
using kept_group_t =
    std::conditional_t<!std::is_reference_v<Argument> ||
                           (block::thread_group<const Group> && std::copyable<Group>),
                       Group, borrowed_group<std::remove_reference_t<Argument>>>;

}  // namespace THRUST_LIKE_NAMESPACE::detail

namespace THRUST_LIKE_NAMESPACE::block {

/// A copy in progress. Neither destroying it nor assigning over it waits.
template <class Group>
class [[nodiscard]] pending_copy {
 public:
  THRUST_LIKE_INLINE pending_copy(Group group, detail::async_ticket ticket)
      : group_(static_cast<Group&&>(group)), ticket_(ticket) {}

  /// Waits for this copy and for earlier ones, leaves up to three later ones running, and ends with
  /// the group's barrier. Every thread of the group calls it.
  THRUST_LIKE_INLINE void wait() {
    detail::wait_async(ticket_);
    detail::synchronize_group(group_);
  }

 private:
  Group group_;
  detail::async_ticket ticket_;
};

}  // namespace THRUST_LIKE_NAMESPACE::block
