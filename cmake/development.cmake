# What the project's own programs share: the CUDA language, warnings and dependencies.

include(CheckLanguage)
include(FetchContent)

# nvcc stops at C++20, so the headers and whatever it also compiles keep to that.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
    enable_language(CUDA)
  else()
    enable_language(CUDA)
    # "native" is an error without a GPU, and nvcc's own default leaves out the cp.async paths.
    set(architectures 90)
    if(CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^[0-9]")
      set(architectures "${CMAKE_CUDA_ARCHITECTURES_NATIVE}")
    endif()
    set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "CUDA architectures" FORCE)
  endif()
else()
  message(STATUS "No working nvcc: building for the CPU system only. If nvcc is installed, it may "
    "refuse the default compiler: name an older one in CUDAHOSTCXX, and configure with --fresh.")
endif()

add_library(thrust_like_warnings INTERFACE)
target_compile_options(thrust_like_warnings INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wpedantic -Wshadow -Wconversion>
  $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>)

# Each is used as installed, and fetched only when it is not.
set(INSTALL_GTEST OFF)
FetchContent_Declare(GTest
  URL https://github.com/google/googletest/archive/refs/tags/v1.18.0.tar.gz
  SYSTEM FIND_PACKAGE_ARGS 1.12 CONFIG)

set(BENCHMARK_ENABLE_TESTING OFF)
set(BENCHMARK_ENABLE_INSTALL OFF)
FetchContent_Declare(benchmark
  URL https://github.com/google/benchmark/archive/refs/tags/v1.9.5.tar.gz
  SYSTEM FIND_PACKAGE_ARGS 1.7 CONFIG)
