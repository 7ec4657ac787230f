// A group on the host, whose threads take turns.
#pragma once

namespace block_test {

template <class Index>
struct basic_host_group {
  Index rank;
  Index size;
  int barriers = 0;

  Index thread_index() const { return rank; }
  Index block_dimension() const { return size; }
  void barrier() { ++barriers; }
};

using host_group = basic_host_group<int>;

/// Calls `body(group)` as each of `size` threads.
template <class Index, class Body>
void as_each_thread(Index size, Body body) {
  for (Index rank = 0; rank < size; ++rank) {
    basic_host_group<Index> group{rank, size};
    body(group);
  }
}

}  // namespace block_test
