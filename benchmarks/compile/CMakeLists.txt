add_executable(bench.compile_time compile_time.cpp)
target_link_libraries(bench.compile_time PRIVATE bench.main)
thrust_like_run_benchmark("${CMAKE_COMMAND}" -E env "NVCC=${CMAKE_CUDA_COMPILER}"
  "THRUST_LIKE_SOURCE=${PROJECT_SOURCE_DIR}" $<TARGET_FILE:bench.compile_time>)
