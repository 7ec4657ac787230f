// Two MPI ranks each hold half of a grid on a device, and exchange the columns along their border.
// A column is a strided view, and passes through a pinned vector, which any MPI can send.
#include <examples/example.h>
#include <thrust_like/copy.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/universal_vector.h>

#include <mpi.h>
#include <cuda/std/mdspan>

#include <vector>

namespace {

constexpr int rows = 1000;
constexpr int columns = 66;  // with a halo column on either side

using line = cuda::std::dextents<int, 1>;

auto column_of(float* grid, int column) {
  const cuda::std::layout_stride::mapping<line> every_row(line(rows), cuda::std::array{columns});
  return cuda::std::mdspan(grid + column, every_row);
}

float value_at(int rank, int cell) { return static_cast<float>(rank * rows * columns + cell); }

bool exchange_halos() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int neighbour = 1 - rank;
  const auto border_of = [](int owner) { return owner == 0 ? columns - 2 : 1; };
  const int halo = rank == 0 ? columns - 1 : 0;

  std::vector<float> expected(std::size_t{rows} * columns);
  for (int cell = 0; float& value : expected) value = value_at(rank, cell++);
  tl::device_vector<float> grid = expected;

  tl::universal_host_pinned_vector<float> sent(rows), received(rows);
  tl::copy(column_of(grid.data().get(), border_of(rank)),
           cuda::std::mdspan(sent.data().get(), rows));
  MPI_Sendrecv(sent.data().get(), rows, MPI_FLOAT, neighbour, 0, received.data().get(), rows,
               MPI_FLOAT, neighbour, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  tl::copy(cuda::std::mdspan(received.data().get(), rows), column_of(grid.data().get(), halo));

  for (int row = 0; row < rows; ++row) {
    column_of(expected.data(), halo)[row] =
        value_at(neighbour, row * columns + border_of(neighbour));
  }
  return grid == expected;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks != 2) std::fputs("Run this as two ranks: mpiexec -n 2 halo_exchange\n", stderr);
  const int status = ranks == 2 ? run_example(exchange_halos) : EXIT_FAILURE;
  // The other rank may be waiting for this one.
  if (status != EXIT_SUCCESS) MPI_Abort(MPI_COMM_WORLD, status);
  MPI_Finalize();
}
