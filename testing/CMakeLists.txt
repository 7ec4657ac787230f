FetchContent_MakeAvailable(GTest)
thrust_like_require_cccl()
include(../cmake/add_test.cmake)

add_subdirectory(block)
thrust_like_add_test(system/cache_control.cpp ONLY cpu)
thrust_like_add_test(system/cuda.cu SANITIZE memcheck SANITIZE_FILTER "*Kernel:*OwnMemory")
thrust_like_add_test(system/per_thread_stream.cu OPTIONS --default-stream=per-thread)
thrust_like_add_test(memory/memory.cpp)
thrust_like_add_test(transfer/workers.cpp ONLY cpu)
thrust_like_add_test(transfer/pipeline.cpp SANITIZE memcheck SANITIZE_FILTER "*AnyLimits*")
thrust_like_add_test(algorithm/copy.cpp SANITIZE memcheck SANITIZE_FILTER "*BarePointers*:Copy.Over*")
thrust_like_add_test(container/vector.cpp)

# Passes if misuse.cpp, with <case> defined, fails to compile with <message>.
function(thrust_like_add_misuse case message)
  add_test(NAME misuse.${case}
    COMMAND "${CMAKE_CXX_COMPILER}" -std=c++20 -fsyntax-only -DTHRUST_LIKE_CPU_DEVICE -D${case}
            "-I${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp")
  set_tests_properties(misuse.${case} PROPERTIES LABELS misuse
    PASS_REGULAR_EXPRESSION "error: static assertion failed[^\n]*${message}")
endfunction()

thrust_like_add_misuse(HOST_ONLY_ELEMENT "a device vector needs byte-copyable elements")
thrust_like_add_misuse(NO_INIT_OF_A_CLASS "no_init needs elements that are trivial to construct")
thrust_like_add_misuse(DEVICE_ALLOCATOR_ON_THE_HOST "a host_vector needs an allocator of host memory")
