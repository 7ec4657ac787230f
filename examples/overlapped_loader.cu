// Makes batches in ordinary host memory, and uploads each while a kernel works on the one before.
#include <examples/example.h>
#include <thrust_like/copy.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/stream.h>

#include <array>
#include <vector>

namespace {

constexpr int batches = 8;
constexpr unsigned batch_size = 1 << 22;

__global__ void accumulate(const int* batch, int* totals) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  totals[at] += batch[at];
}

/// Stands for reading and decoding a file.
std::vector<int> load(int batch) {
  std::vector<int> values(batch_size, batch);
  return values;
}

bool sum_batches() {
  // Batches take turns on two streams, and each stream's own order protects its buffers.
  struct slot {
    tl::stream stream;
    tl::device_vector<int> batch{tl::device.on(stream), batch_size, tl::no_init};
    tl::device_vector<int> totals{tl::device.on(stream), batch_size, 0};
    tl::future<void> uploaded;
  };
  std::array<slot, 2> slots;

  for (int batch = 0; batch < batches; ++batch) {
    slot& turn = slots[batch % 2];
    // The future owns the host's batch. Assigning over the last one waits for it, which bounds how
    // far the host runs ahead.
    turn.uploaded = tl::copy_async(tl::device.on(turn.stream), load(batch), turn.batch);
    accumulate<<<batch_size / 256, 256, 0, turn.stream>>>(turn.batch.data().get(),
                                                          turn.totals.data().get());
  }
  return slots[0].totals == std::vector<int>(batch_size, 0 + 2 + 4 + 6) &&
         slots[1].totals == std::vector<int>(batch_size, 1 + 3 + 5 + 7);
}

}  // namespace

int main() { return run_example(sum_batches); }
