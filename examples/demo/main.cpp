// demo [FILE]: sends a file, or seeded data, to the device, through a kernel and back.
#include <examples/demo/demo.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <memory>
#include <random>
#include <string>
#include <system_error>

namespace {

demo::bytes read_file(const char* path) {
  struct close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  const std::unique_ptr<std::FILE, close> file(std::fopen(path, "rb"));
  demo::bytes contents;
  unsigned char buffer[1 << 16];
  while (file && !std::feof(file.get()) && !std::ferror(file.get())) {
    contents.insert(contents.end(), buffer,
                    buffer + std::fread(buffer, 1, sizeof buffer, file.get()));
  }
  if (file && !std::ferror(file.get())) return contents;
  throw std::system_error(errno, std::generic_category(), std::string("cannot read ") + path);
}

demo::bytes seeded_data() {
  demo::bytes data(std::size_t{256} << 20);
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable
  for (std::size_t at = 0; at < data.size(); at += 8) {
    const auto word = random();
    std::memcpy(&data[at], &word, 8);
  }
  return data;
}

bool run(const demo::bytes& input) {
#ifdef DEMO_HAS_CUDA
  const char* reason = demo::why_no_gpu();
  if (reason == nullptr) return demo::run_on_gpu(input);
#else
  const char* reason = "built without nvcc";
#endif
  std::printf("No GPU (%s): running on the CPU system, whose rates say nothing of a GPU's.\n",
              reason);
  return demo::run_on_cpu(input);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 2) {
    std::fputs("usage: demo [FILE]\n", stderr);
    return EXIT_FAILURE;
  }
  const demo::bytes input = argc == 2 ? read_file(argv[1]) : seeded_data();
  if (input.empty()) {
    std::printf("%s is empty: there is nothing to move.\n", argv[1]);
    return EXIT_SUCCESS;
  }
  if (!run(input)) {
    std::fputs("demo: the bytes that came back differ from those sent\n", stderr);
    return EXIT_FAILURE;
  }
  std::printf("All %zu bytes came back unchanged.\n", input.size());
} catch (const std::exception& error) {
  std::fprintf(stderr, "demo: %s\n", error.what());
  return EXIT_FAILURE;
}
