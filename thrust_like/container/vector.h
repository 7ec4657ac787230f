// The one vector template: `std::vector`'s interface in any system.
#pragma once

#include <thrust_like/container/vector_core.h>
#include <thrust_like/iterator/reverse_iterator.h>

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace THRUST_LIKE_NAMESPACE::detail {

template <class Iterator>
concept source_iterator = requires(Iterator at) {
  *at;
  ++at;
};

template <class How>
concept initialiser = std::same_as<How, default_init_t> || std::same_as<How, no_init_t>;

/// Members that touch device memory block, on the default stream. They throw `system_error`,
/// `std::bad_alloc` or `std::length_error`; after the last two the contents are unchanged.
template <class T, class System, class Allocator>
class vector {
  using traits = std::allocator_traits<Allocator>;
  using core = vector_core<T, System, Allocator>;
  using element_ops = typename core::element_ops;

  static_assert(std::is_same_v<typename traits::value_type, T>,
                "the allocator's value_type must be the vector's");
  static_assert(device_tag<System> || !on_device<typename traits::pointer>,
                "a host_vector needs an allocator of host memory");

 public:
  using value_type = T;
  using allocator_type = Allocator;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using pointer = typename traits::pointer;
  using const_pointer = typename traits::const_pointer;
  using iterator = tagged_ptr<T, System>;
  using const_iterator = tagged_ptr<const T, System>;
  using reference = typename iterator::reference;
  using const_reference = typename const_iterator::reference;
  using reverse_iterator = thrust_like::reverse_iterator<iterator>;
  using const_reverse_iterator = thrust_like::reverse_iterator<const_iterator>;

  vector() : vector(Allocator()) {}
  explicit vector(const Allocator& allocator) noexcept : core_(allocator) {}

  explicit vector(size_type count, const Allocator& allocator = Allocator()) : core_(allocator) {
    build(count);
  }

  vector(size_type count, const T& value, const Allocator& allocator = Allocator())
      : core_(allocator) {
    build(count, value);
  }

  template <initialiser How>
  vector(size_type count, How how, const Allocator& allocator = Allocator()) : core_(allocator) {
    build(count, how);
  }

  template <source_iterator Input>
  vector(Input first, Input last, const Allocator& allocator = Allocator()) : core_(allocator) {
    if constexpr (multi_pass<Input>) {
      const size_type count = detail::length_of("vector", first, last);
      core_.rebuild(count,
                    [&](element_ops& ops, iterator out) { ops.construct_from(out, count, first); });
    } else {
      append_once(std::move(first), std::move(last));
    }
  }

  vector(std::initializer_list<T> values, const Allocator& allocator = Allocator())
      : vector(values.begin(), values.end(), allocator) {}

  vector(const vector& other)
      : vector(other, traits::select_on_container_copy_construction(other.get_allocator())) {}

  template <class U, class OtherSystem, class OtherAllocator>
  vector(const vector<U, OtherSystem, OtherAllocator>& other,
         const Allocator& allocator = Allocator())
      : vector(other.begin(), other.end(), allocator) {}

  template <class U, class OtherAllocator>
  vector(const std::vector<U, OtherAllocator>& other, const Allocator& allocator = Allocator())
      : vector(other.begin(), other.end(), allocator) {}

  vector(vector&&) noexcept = default;

  vector(vector&& other, const Allocator& allocator) : core_(allocator) {
    if (allocator == other.get_allocator()) {
      core_.template swap<false>(other.core_);
    } else {
      core_.rebuild(other.size(), [&](element_ops& ops, iterator out) {
        ops.construct_moved(out, other.size(), other.begin());
      });
    }
  }

  vector& operator=(const vector& other) {
    if (this == &other) return *this;
    if constexpr (traits::propagate_on_container_copy_assignment::value) {
      if (get_allocator() != other.get_allocator()) {
        return take<true>(vector(other, other.get_allocator()));
      }
    }
    assign(other.begin(), other.end());
    return *this;
  }

  // NOLINTNEXTLINE(bugprone-exception-escape,performance-noexcept-move-constructor): as std::vector
  vector& operator=(vector&& other) noexcept(
      traits::propagate_on_container_move_assignment::value || traits::is_always_equal::value) {
    if constexpr (traits::propagate_on_container_move_assignment::value) {
      return take<true>(std::move(other));
    } else if constexpr (traits::is_always_equal::value) {
      return take<false>(std::move(other));
    } else {
      return take<false>(vector(std::move(other), get_allocator()));
    }
  }

  template <class U, class OtherSystem, class OtherAllocator>
  vector& operator=(const vector<U, OtherSystem, OtherAllocator>& other) {
    assign(other.begin(), other.end());
    return *this;
  }

  template <class U, class OtherAllocator>
  vector& operator=(const std::vector<U, OtherAllocator>& other) {
    assign(other.begin(), other.end());
    return *this;
  }

  vector& operator=(std::initializer_list<T> values) {
    assign(values);
    return *this;
  }

  void assign(size_type count, const T& value) {
    core_.replace(
        count, [&](iterator out, size_type live) { element_ops::assign(out, live, value); },
        [&](element_ops& ops, iterator out, size_type skip) {
          ops.construct(out, count - skip, value);
        });
  }

  template <source_iterator Input>
  void assign(Input first, Input last) {
    with_length(first, last, [&](auto source, size_type count) {
      core_.replace(
          count, [&](iterator out, size_type live) { element_ops::assign_from(out, live, source); },
          [&](element_ops& ops, iterator out, size_type skip) {
            ops.construct_from(out, count - skip,
                               std::ranges::next(source, static_cast<difference_type>(skip)));
          });
    });
  }

  void assign(std::initializer_list<T> values) { assign(values.begin(), values.end()); }

  allocator_type get_allocator() const noexcept { return core_.memory().allocator(); }

  reference operator[](size_type index) { return *(begin() + index); }
  const_reference operator[](size_type index) const { return *(begin() + index); }
  reference at(size_type index) { return (*this)[checked(index)]; }
  const_reference at(size_type index) const { return (*this)[checked(index)]; }
  reference front() { return *begin(); }
  const_reference front() const { return *begin(); }
  reference back() { return *(end() - 1); }
  const_reference back() const { return *(end() - 1); }
  pointer data() noexcept { return core_.memory().data(); }
  const_pointer data() const noexcept { return core_.memory().data(); }

  iterator begin() noexcept { return core_.begin(); }
  iterator end() noexcept { return core_.end(); }
  const_iterator begin() const noexcept { return core_.begin(); }
  const_iterator end() const noexcept { return core_.end(); }
  const_iterator cbegin() const noexcept { return begin(); }
  const_iterator cend() const noexcept { return end(); }
  reverse_iterator rbegin() noexcept { return reverse_iterator(end()); }
  reverse_iterator rend() noexcept { return reverse_iterator(begin()); }
  const_reverse_iterator rbegin() const noexcept { return const_reverse_iterator(end()); }
  const_reverse_iterator rend() const noexcept { return const_reverse_iterator(begin()); }
  const_reverse_iterator crbegin() const noexcept { return rbegin(); }
  const_reverse_iterator crend() const noexcept { return rend(); }

  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  size_type size() const noexcept { return core_.size(); }
  size_type max_size() const noexcept { return core_.max_size(); }
  size_type capacity() const noexcept { return core_.memory().capacity(); }

  void reserve(size_type count) {
    if (count > capacity()) core_.reallocate(count);
  }

  void shrink_to_fit() {
    if (capacity() > size()) core_.reallocate(size());
  }

  void resize(size_type count) { resize_with(count); }
  void resize(size_type count, const T& value) { resize_with(count, value); }
  void resize(size_type count, initialiser auto how) { resize_with(count, how); }

  void clear() noexcept { core_.truncate(0); }
  void pop_back() { core_.truncate(size() - 1); }
  void push_back(const T& value) { emplace_back(value); }
  void push_back(T&& value) { emplace_back(std::move(value)); }

  template <class... Arguments>
  reference emplace_back(Arguments&&... arguments) {
    core_.append(1, [&](element_ops& ops, iterator out) {
      ops.construct_one(out, std::forward<Arguments>(arguments)...);
    });
    return back();
  }

  template <class... Arguments>
  iterator emplace(const_iterator position, Arguments&&... arguments) {
    // The arguments may refer to an element that is about to move.
    T value(std::forward<Arguments>(arguments)...);
    return insert_with(position, 1, [&](element_ops& ops, iterator out) {
      ops.construct_one(out, std::move(value));
    });
  }

  iterator insert(const_iterator position, const T& value) { return emplace(position, value); }
  iterator insert(const_iterator position, T&& value) {
    return emplace(position, std::move(value));
  }

  iterator insert(const_iterator position, size_type count, const T& value) {
    const std::conditional_t<byte_copyable<T>, T, const T&> steady = value;
    return insert_with(position, count,
                       [&](element_ops& ops, iterator out) { ops.construct(out, count, steady); });
  }

  template <source_iterator Input>
  iterator insert(const_iterator position, Input first, Input last) {
    return with_length(first, last, [&](auto source, size_type count) {
      return insert_with(position, count, [&](element_ops& ops, iterator out) {
        ops.construct_from(out, count, source);
      });
    });
  }

  iterator insert(const_iterator position, std::initializer_list<T> values) {
    return insert(position, values.begin(), values.end());
  }

  iterator erase(const_iterator position) { return erase(position, position + 1); }

  iterator erase(const_iterator first, const_iterator last) {
    const size_type index = index_of(first);
    core_.erase(index, detail::length_of("vector::erase", first, last));
    return begin() + index;
  }

  void swap(vector& other) noexcept {
    core_.template swap<traits::propagate_on_container_swap::value>(other.core_);
  }

  friend void swap(vector& left, vector& right) noexcept { left.swap(right); }

 private:
  size_type index_of(const_iterator position) const {
    return static_cast<size_type>(position - begin());
  }

  size_type checked(size_type index) const {
    if (index < size()) return index;
    throw std::out_of_range("thrust_like::vector::at: index " + std::to_string(index) +
                            " in a vector of size " + std::to_string(size()));
  }

  template <bool WithAllocator>
  vector& take(vector source) noexcept {
    core_.template swap<WithAllocator>(source.core_);
    return *this;
  }

  template <class... How>
  void build(size_type count, const How&... how) {
    core_.rebuild(count,
                  [&](element_ops& ops, iterator out) { ops.construct(out, count, how...); });
  }

  template <class... How>
  void resize_with(size_type count, const How&... how) {
    if (count <= size()) return core_.truncate(count);
    const size_type added = count - size();
    core_.append(added, [&](element_ops& ops, iterator out) { ops.construct(out, added, how...); });
  }

  template <class Construct>
  iterator insert_with(const_iterator position, size_type count, Construct construct) {
    const size_type index = index_of(position);
    core_.insert(index, count, construct);
    return begin() + index;
  }

  /// Appends a range that can be read only once. For the device it is gathered a MiB at a time.
  template <class Input>
  void append_once(Input first, Input last) {
    if constexpr (device_tag<System>) {
      using value = std::iter_value_t<Input>;
      vector<value, host_system_tag, std::allocator<value>> part;
      while (first != last) {
        part.clear();
        for (; first != last && part.size() < elements_in<value>(mib); ++first)
          part.push_back(*first);
        core_.append(part.size(), [&](element_ops& ops, iterator out) {
          ops.construct_from(out, part.size(), part.cbegin());
        });
      }
    } else {
      for (; first != last; ++first) emplace_back(*first);
    }
  }

  /// Calls `use(source, count)`. A range that can be read only once is collected first.
  template <class Input, class Use>
  auto with_length(Input first, Input last, Use use) const {
    if constexpr (multi_pass<Input>) {
      return use(first, detail::length_of("vector", first, last));
    } else {
      vector collected(std::move(first), std::move(last), get_allocator());
      if constexpr (byte_copyable<T> || device_tag<System>) {
        return use(collected.cbegin(), collected.size());
      } else {
        return use(std::make_move_iterator(collected.begin()), collected.size());
      }
    }
  }

  core core_;
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
