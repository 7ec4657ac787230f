// A test's data in any kind of memory.
#pragma once

#include <testing/support/device.h>

#include <cstddef>
#include <vector>

namespace support {

using tl::memory_kind;
inline constexpr memory_kind all_kinds[] = {memory_kind::pageable, memory_kind::pinned,
                                            memory_kind::managed, memory_kind::device};

/// Memory of one kind, which is written and read without the library's routes.
template <class T>
class buffer {
 public:
  buffer(memory_kind kind, const std::vector<T>& values) : count_(values.size()) {
    const runtime::scope scope(nullptr);
    if (kind == memory_kind::pageable) pageable_.resize(count_);
    data_ = pageable_.empty() ? static_cast<T*>(runtime::try_allocate(count_ * sizeof(T), kind))
                              : pageable_.data();
    assign(values);
  }
  buffer(const buffer&) = delete;
  buffer& operator=(const buffer&) = delete;
  ~buffer() {
    if (pageable_.empty()) runtime::free(data_);
  }

  T* data() const { return data_; }
  std::vector<T> values() const { return read_back(data_, count_); }
  void assign(const std::vector<T>& values) const {
    plain_copy(data_, values.data(), count_ * sizeof(T));
  }

 private:
  std::size_t count_;
  std::vector<T> pageable_;
  T* data_;
};

}  // namespace support
