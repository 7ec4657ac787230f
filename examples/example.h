// The `main` of each example: runs its job, and reports whether the result was right.
#pragma once

#include <thrust_like/info.h>

#include <cstdio>
#include <cstdlib>
#include <exception>

namespace tl = thrust_like;

inline int run_example(bool (*job)()) {
  try {
    if (tl::devices().empty()) {
      std::puts("No device to run on.");
      return EXIT_SUCCESS;
    }
    const bool right = job();
    std::puts(right ? "The result is right." : "The result is WRONG.");
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
