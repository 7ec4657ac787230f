# The library's targets: thrust_like::cpu always, and thrust_like::thrust_like where there is a
# CUDA toolkit. They hold nothing about this machine, so that they can be exported.

find_package(Threads REQUIRED)
find_package(CUDAToolkit QUIET)

# For tuple and pair in plain C++ files. nvcc finds its toolkit's copy unaided.
if(NOT TARGET CCCL::libcudacxx)
  # Not CUDAToolkit_LIBRARY_DIR, which may be any folder that holds a link to the runtime.
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /../lib/cmake OUTPUT_VARIABLE thrust_like_hints)
  set(thrust_like_cccl CONFIG COMPONENTS libcudacxx HINTS ${thrust_like_hints})
  if(THRUST_LIKE_BUILD_TESTS)
    FetchContent_Declare(CCCL
      URL https://github.com/NVIDIA/cccl/archive/refs/tags/v3.0.1.tar.gz
      SYSTEM FIND_PACKAGE_ARGS ${thrust_like_cccl})
    FetchContent_MakeAvailable(CCCL)
  else()
    find_package(CCCL QUIET ${thrust_like_cccl})
  endif()
endif()

add_library(thrust_like_headers INTERFACE)
target_include_directories(thrust_like_headers INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
target_compile_features(thrust_like_headers INTERFACE cxx_std_20)
target_link_libraries(thrust_like_headers
  INTERFACE Threads::Threads ${CMAKE_DL_LIBS} $<TARGET_NAME_IF_EXISTS:CCCL::libcudacxx>)

add_library(thrust_like_cpu INTERFACE)
add_library(thrust_like::cpu ALIAS thrust_like_cpu)
target_compile_definitions(thrust_like_cpu INTERFACE THRUST_LIKE_CPU_DEVICE)
target_link_libraries(thrust_like_cpu INTERFACE thrust_like_headers)

add_library(thrust_like INTERFACE)
target_compile_features(thrust_like INTERFACE cuda_std_20)
target_link_libraries(thrust_like INTERFACE thrust_like_headers CUDA::cudart_static)
if(CUDAToolkit_FOUND)
  add_library(thrust_like::thrust_like ALIAS thrust_like)
endif()
