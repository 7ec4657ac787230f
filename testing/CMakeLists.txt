FetchContent_MakeAvailable(GTest)
include(../cmake/add_test.cmake)

add_subdirectory(block)
thrust_like_add_test(system/cache_control.cpp ONLY cpu)
thrust_like_add_test(system/cuda.cu SANITIZE memcheck SANITIZE_FILTER "*Kernel:*OwnMemory")
thrust_like_add_test(system/cuda_info.cu)
thrust_like_add_test(system/per_thread_stream.cu OPTIONS --default-stream=per-thread)
thrust_like_add_test(system/cuda_streams.cu)
thrust_like_add_test(memory/memory.cpp)
thrust_like_add_test(transfer/workers.cpp ONLY cpu)
thrust_like_add_test(transfer/pipeline.cpp SANITIZE memcheck SANITIZE_FILTER "*AnyLimits*")
thrust_like_add_test(transfer/async.cpp)
thrust_like_add_test(transfer/future.cpp)
thrust_like_add_test(algorithm/copy.cpp SANITIZE memcheck SANITIZE_FILTER "*BarePointers*:Copy.Over*")
thrust_like_add_test(algorithm/host_routes.cpp)
thrust_like_add_test(algorithm/device_routes.cpp KERNELS SANITIZE memcheck SANITIZE_FILTER "*Overlap*:*Zip*")
thrust_like_add_test(algorithm/fill.cpp KERNELS SANITIZE memcheck SANITIZE_FILTER "*Pattern*")
thrust_like_add_test(algorithm/async_routes.cpp KERNELS)
thrust_like_add_test(algorithm/map.cpp KERNELS)
thrust_like_add_test(algorithm/info.cpp)
thrust_like_add_test(container/vector.cpp)
thrust_like_add_test(container/on_stream.cpp)
thrust_like_add_test(container/elements.cpp KERNELS)
thrust_like_add_test(iterator/adaptors.cpp ONLY cpu)

# Passes if misuse.cpp, with <case> defined, fails to compile with <message>. It is compiled for the
# CPU system unless a command follows.
function(thrust_like_add_misuse case message)
  if(NOT ARGN)
    set(ARGN "${CMAKE_CXX_COMPILER}" -fsyntax-only -DTHRUST_LIKE_CPU_DEVICE)
  endif()
  add_test(NAME misuse.${case} COMMAND_EXPAND_LISTS
    COMMAND ${ARGN} -std=c++20 -D${case} "${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp"
            "-I$<JOIN:$<TARGET_PROPERTY:cpu.main,INCLUDE_DIRECTORIES>,;-I>")
  set_tests_properties(misuse.${case} PROPERTIES LABELS misuse
    PASS_REGULAR_EXPRESSION "error[: ][^\n]*${message}")
endfunction()

thrust_like_add_misuse(HOST_ONLY_ELEMENT "a type that owns host memory")
thrust_like_add_misuse(NO_INIT_OF_A_CLASS "no_init needs elements that are trivial to construct")
thrust_like_add_misuse(DEVICE_ALLOCATOR_ON_THE_HOST "a host_vector needs an allocator of host memory")
thrust_like_add_misuse(MIXED_ADAPTOR "an adaptor cannot mix host and device iterators")
thrust_like_add_misuse(WRITE_TO_A_TEMPORARY "what is written to it would be lost")
thrust_like_add_misuse(WRONG_KEY_FOR_AN_OBJECT "this key does not go with these arguments")
thrust_like_add_misuse(TEMPORARY_DESTINATION "the destination of copy_async is a temporary")
thrust_like_add_misuse(WRITABLE_MAP_OF_CONSTANTS "can only be mapped with map_read")
if(CMAKE_CUDA_COMPILER)
  thrust_like_add_misuse(DROPPED_FUTURE nodiscard
    "${CMAKE_CUDA_COMPILER}" -x cu -ptx -o dropped.ptx -Werror all-warnings)
  thrust_like_add_misuse(KERNEL_IN_PLAIN_CPP "this call needs a kernel"
    "${CMAKE_CXX_COMPILER}" -fsyntax-only "-I${CUDAToolkit_INCLUDE_DIRS}")
  foreach(case HOST_FUNCTOR_ON_THE_DEVICE HOST_CONVERSION_ON_THE_DEVICE)
    thrust_like_add_misuse(${case} "calling a __host__ function"
      "${CMAKE_CUDA_COMPILER}" -x cu -ptx -o ${case}.ptx)
  endforeach()
endif()
