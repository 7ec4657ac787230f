// Reverses each tile of an array through shared memory, while the next tile is on its way there.
#include <examples/example.h>
#include <thrust_like/block/copy.h>
#include <thrust_like/device_vector.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace {

constexpr int tile = 2048;
constexpr int tiles_per_block = 8;
constexpr int blocks = 256;

__global__ void reverse_tiles(const int* in, int* out) {
  __shared__ int stages[2][tile];  // NOLINT(bugprone-dynamic-static-initializers): it has none
  const auto group = tl::block::this_block();
  const std::size_t start = std::size_t{blockIdx.x} * tiles_per_block * tile;
  in += start;
  out += start;

  auto pending = tl::block::copy_async(group, in, in + tile, stages[0]);
  for (int turn = 0; turn < tiles_per_block; ++turn, out += tile) {
    in += tile;
    const int more = turn + 1 < tiles_per_block ? tile : 0;
    const auto next = tl::block::copy_async(group, in, in + more, stages[(turn + 1) % 2]);
    pending.wait();
    for (unsigned at = threadIdx.x; at < tile; at += blockDim.x) {
      out[at] = stages[turn % 2][tile - 1 - at];
    }
    group.barrier();  // the next turn overwrites this stage
    pending = next;
  }
}

bool reverse_on_the_device() {
  std::vector<int> numbers(std::size_t{blocks} * tiles_per_block * tile);
  std::iota(numbers.begin(), numbers.end(), 0);
  const tl::device_vector<int> in = numbers;
  tl::device_vector<int> out(in.size(), tl::no_init);
  reverse_tiles<<<blocks, 256>>>(in.data().get(), out.data().get());

  for (auto at = numbers.begin(); at != numbers.end(); at += tile) std::reverse(at, at + tile);
  return out == numbers;
}

}  // namespace

int main() { return run_example(reverse_on_the_device); }
