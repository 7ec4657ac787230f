# find_package(thrust_like) gives thrust_like::cpu, and thrust_like::thrust_like where there is a
# CUDA toolkit. Asking for the component cuda makes a missing toolkit an error.

include(CMakeFindDependencyMacro)

find_dependency(Threads)
if(thrust_like_FIND_REQUIRED_cuda)
  find_dependency(CUDAToolkit)
else()
  find_package(CUDAToolkit QUIET)
endif()
if(NOT TARGET CCCL::libcudacxx)
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /../lib/cmake OUTPUT_VARIABLE thrust_like_hints)
  find_package(CCCL QUIET CONFIG COMPONENTS libcudacxx HINTS ${thrust_like_hints})
endif()

include("${CMAKE_CURRENT_LIST_DIR}/thrust_like-cpu.cmake")

if(CUDAToolkit_FOUND AND NOT TARGET thrust_like::thrust_like)
  include("${CMAKE_CURRENT_LIST_DIR}/thrust_like-cuda.cmake")
endif()
