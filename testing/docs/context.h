// The names that the manual's examples use without declaring them.
#pragma once

#include <thrust_like/thrust_like.h>

#include <thrust/device_vector.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cstddef>
#include <iostream>
#include <iterator>
#include <list>
#include <string>
#include <vector>

namespace tl = thrust_like;

struct rgb {
  float r, g, b;
};

extern std::vector<float> host;
extern tl::device_vector<float> device;
extern tl::universal_vector<float> managed;
extern tl::stream stream;
extern tl::future<void> upload;
extern tl::device_id dev;
extern std::size_t n;
extern unsigned blocks, threads;

std::vector<float> load();
__global__ void kernel(float* values);
__device__ inline void use(const float* /*tile*/) {}
