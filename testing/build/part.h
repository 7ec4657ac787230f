// A part of a program: one build of part.cpp, in an object file or a shared library.
#pragma once

#include <thrust_like/device_vector.h>
#include <thrust_like/future.h>
#include <thrust_like/resources.h>
#include <thrust_like/stream.h>

#include <array>
#include <cstddef>
#include <system_error>
#include <vector>

namespace tl = thrust_like;

using triple = std::array<int, 3>;

/// Each function is the library's, as that part was compiled.
struct part {
  const char* name;
  const char* vector_type;
  std::size_t vector_size;

  tl::device_vector<char> (*make)(std::size_t count);
  tl::device_vector<char> (*make_on)(const tl::stream& stream, std::size_t count);
  void (*grow)(tl::device_vector<char>& vector, std::size_t count, char value);
  void (*drop)(tl::device_vector<char>& vector);
  char (*read)(const tl::device_vector<char>& vector, std::size_t index);
  tl::future<> (*upload)(const tl::stream& stream, const std::vector<char>& from,
                         tl::device_vector<char>& to);
  void (*wait)(const tl::future<>& future);

  // These take a kernel under nvcc, and another way elsewhere.
  void (*fill)(tl::device_ptr<triple> to, std::size_t count, const triple& value);
  void (*widen)(const short* from, std::size_t count, tl::device_ptr<int> to);
  void (*narrow)(tl::device_ptr<int> from, std::size_t count, short* to);
  void (*upload_batch)(const char* const* from, char* const* to, const std::size_t* counts,
                       std::size_t buffers);

  tl::limits (*get_limits)();
  void (*set_limits)(const tl::limits& chosen);
  void (*trim)();
  void (*trace)();
  const std::error_category* (*category)();  // null on the CPU system
  int (*registers)();                        // of a kernel of its own; null without nvcc
  int (*architecture)();                     // of the kernel that it launches; null without nvcc
#ifndef THRUST_LIKE_CPU_DEVICE
  NvtxInitializeInjectionNvtxFunc_t* profiler;  // which its own NVTX calls when it starts
#endif
};

/// Every part calls this as it is loaded.
[[gnu::visibility("default")]] bool add_part(const part& added);
