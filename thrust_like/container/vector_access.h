// The members of a vector that change neither its size nor its memory.
#pragma once

#include <thrust_like/container/vector_core.h>
#include <thrust_like/iterator/reverse_iterator.h>

#include <cstddef>
#include <memory>
#include <stdexcept>

namespace THRUST_LIKE_NAMESPACE::detail {

template <class T, class System, class Allocator>
class vector_access {
  using traits = std::allocator_traits<Allocator>;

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

 protected:
  explicit vector_access(const Allocator& allocator) noexcept : core_(allocator) {}
  vector_access(const Allocator& allocator, const home* beside) : core_(allocator, beside) {}

  vector_core<T, System, Allocator> core_;

 private:
  size_type checked(size_type index) const {
    if (index < size()) return index;
    throw std::out_of_range(
        formatted("thrust_like::vector::at: index %zu in a vector of size %zu", index, size()));
  }
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
