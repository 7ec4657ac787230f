if(NOT CMAKE_CUDA_COMPILER)
  message(FATAL_ERROR "The benchmarks need nvcc, and none was found")
endif()
FetchContent_MakeAvailable(benchmark)

add_library(bench.main STATIC support/main.cpp support/compare.cpp)
target_link_libraries(bench.main
  PUBLIC thrust_like::thrust_like thrust_like_warnings benchmark::benchmark)

# Builds bench.<name> from the sources, and has the target run_benchmarks run it.
function(thrust_like_add_benchmark name)
  add_executable(bench.${name} ${ARGN})
  target_link_libraries(bench.${name} PRIVATE bench.main)
  set_property(GLOBAL APPEND PROPERTY thrust_like_benchmark_commands
    COMMAND bench.${name} --benchmark_repetitions=5)
endfunction()

add_subdirectory(block)

get_property(commands GLOBAL PROPERTY thrust_like_benchmark_commands)
add_custom_target(run_benchmarks ${commands} USES_TERMINAL)
