// The demo on the CUDA system, beside Thrust and a memcpy of pinned memory.
#include <examples/demo/round_trip.h>

#include <thrust/copy.h>
#include <thrust/device_vector.h>

#include <memory>
#include <stdexcept>

namespace demo {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

__global__ void move_tiles(const unsigned char* input, unsigned char* output, std::size_t size) {
  __shared__ unsigned char shared[tile_bytes];
  move_tile(tl::block::this_block(), blockIdx.x, shared, input, output, size);
}

void run_kernel(std::size_t tiles, const unsigned char* input, unsigned char* output,
                std::size_t size) {
  move_tiles<<<static_cast<unsigned>(tiles), 256>>>(input, output, size);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

void time_peers(const bytes& input) {
  const std::size_t size = input.size();
  thrust::device_vector<unsigned char> device(size);
  bytes output(size);
  print_row("Thrust",
            rate_of(size, [&] { thrust::copy(input.begin(), input.end(), device.begin()); }),
            rate_of(size, [&] { thrust::copy(device.begin(), device.end(), output.begin()); }));

  void* pinned = nullptr;
  check(cudaMallocHost(&pinned, size));
  const std::unique_ptr<void, decltype(&cudaFreeHost)> owner(pinned, cudaFreeHost);
  void* raw = device.data().get();
  const double download =
      rate_of(size, [&] { check(cudaMemcpy(pinned, raw, size, cudaMemcpyDefault)); });
  const double upload =
      rate_of(size, [&] { check(cudaMemcpy(raw, pinned, size, cudaMemcpyDefault)); });
  print_row("pinned memcpy", upload, download);
}

}  // namespace

const char* why_no_gpu() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

bool run_on_gpu(const bytes& input) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0));
  std::printf("Running on %s.\n", properties.name);
  return round_trip(input, run_kernel, [&] { time_peers(input); });
}

}  // namespace demo
