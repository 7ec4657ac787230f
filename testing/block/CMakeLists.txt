thrust_like_add_test(host_sweep.cpp ONLY cpu)
thrust_like_add_test(semantics.cpp ONLY cpu)

# The sanitizers run every pair of offsets at a share of the lengths.
set(sanitized SANITIZE memcheck racecheck SANITIZE_FILTER "*/thin:-*LargeBlocks*")
thrust_like_add_test(gpu_sweep.cu ${sanitized})
thrust_like_add_test(gpu_sweep.cu NAME block.gpu_sweep_debug OPTIONS -G ${sanitized})
thrust_like_add_test(kernels.cu SANITIZE racecheck SANITIZE_FILTER "BlockCopy*")

if(CMAKE_CUDA_COMPILER)
  set(architectures 75-real 80-real 90-real)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND architectures 120-real)
  endif()
  add_library(block.no_local_memory OBJECT no_local_memory.cu)
  set_target_properties(block.no_local_memory PROPERTIES CUDA_ARCHITECTURES "${architectures}")
  target_link_libraries(block.no_local_memory PRIVATE thrust_like::thrust_like thrust_like_warnings)
  target_compile_options(block.no_local_memory
    PRIVATE -Xptxas=--warn-on-local-memory-usage,--warning-as-error)
endif()
