// The demo on the CPU system, where a block is one thread and shared memory is its stack.
#include <examples/demo/round_trip.h>

namespace demo {
namespace {

struct one_thread {
  static unsigned thread_index() { return 0; }
  static unsigned block_dimension() { return 1; }
  static void barrier() {}
};

void run_kernel(std::size_t tiles, const unsigned char* input, unsigned char* output,
                std::size_t size) {
  unsigned char shared[tile_bytes];
  for (std::size_t tile = 0; tile < tiles; ++tile) {
    move_tile(one_thread{}, tile, shared, input, output, size);
  }
}

}  // namespace

bool run_on_cpu(const bytes& input) {
  return round_trip(input, run_kernel, [] {});
}

}  // namespace demo
