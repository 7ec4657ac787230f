# thrust_like_add_test(<source> [ONLY cpu|cuda] [KERNELS] [SERIAL] [DEFAULT_ROUTE] [NAME <name>]
#                      [OPTIONS <flag>...] [SANITIZE <tool>... [SANITIZE_FILTER <GoogleTest filter>]])
#
# A .cpp file becomes two programs, cpu.<name> and cuda.<name>; a .cu file only the second. With
# KERNELS, nvcc compiles the second from a .cpp file. A SERIAL test needs the whole GPU. The name
# defaults to the file's path under testing/. Each SANITIZE tool adds a run of the CUDA program under
# compute-sanitizer. DEFAULT_ROUTE adds a run of the CPU program with no number of workers set, in
# which it does not imitate a GPU's staging. Tests carry the label cpu, cuda or sanitizer.

set(thrust_like_test_systems cpu)
set(thrust_like_cpu_target thrust_like::cpu)
if(CMAKE_CUDA_COMPILER)
  list(APPEND thrust_like_test_systems cuda)
  set(thrust_like_cuda_target thrust_like::thrust_like)
  find_program(THRUST_LIKE_COMPUTE_SANITIZER compute-sanitizer HINTS "${CUDAToolkit_BIN_DIR}")
endif()

foreach(system IN LISTS thrust_like_test_systems)
  add_library(${system}.main STATIC "${PROJECT_SOURCE_DIR}/testing/support/main.cpp")
  target_link_libraries(${system}.main
    PUBLIC ${thrust_like_${system}_target} thrust_like_warnings GTest::gtest)
endforeach()

function(thrust_like_add_test source)
  cmake_parse_arguments(PARSE_ARGV 1 arg "KERNELS;SERIAL;DEFAULT_ROUTE" "ONLY;NAME;SANITIZE_FILTER" "OPTIONS;SANITIZE")
  if(source MATCHES "\\.cu$")
    set(arg_ONLY cuda)
  endif()
  if(NOT arg_NAME)
    file(RELATIVE_PATH arg_NAME "${PROJECT_SOURCE_DIR}/testing" "${CMAKE_CURRENT_SOURCE_DIR}/${source}")
    cmake_path(REMOVE_EXTENSION arg_NAME)
    string(REPLACE "/" "." arg_NAME "${arg_NAME}")
  endif()
  if(NOT arg_SANITIZE_FILTER)
    set(arg_SANITIZE_FILTER "*")
  endif()

  foreach(system IN LISTS thrust_like_test_systems)
    if(arg_ONLY AND NOT arg_ONLY STREQUAL system)
      continue()
    endif()
    set(name ${system}.${arg_NAME})
    set(compiled ${source})
    if(arg_KERNELS AND system STREQUAL "cuda")
      set(compiled "${CMAKE_CURRENT_BINARY_DIR}/${name}.cu")
      file(CONFIGURE OUTPUT "${compiled}" CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${source}\"\n")
    endif()
    add_executable(${name} "${compiled}")
    target_link_libraries(${name} PRIVATE ${system}.main)
    target_compile_options(${name} PRIVATE ${arg_OPTIONS})
    set(runs ${name})
    add_test(NAME ${name} COMMAND ${name})
    if(arg_DEFAULT_ROUTE AND system STREQUAL "cpu")
      list(APPEND runs ${name}.default_route)
      add_test(NAME ${name}.default_route COMMAND "${CMAKE_COMMAND}" -E env THRUST_LIKE_WORKERS=
        $<TARGET_FILE:${name}>)
    endif()
    set_tests_properties(${runs} PROPERTIES LABELS ${system} SKIP_RETURN_CODE 77 TIMEOUT 300
      RUN_SERIAL ${arg_SERIAL}
      ENVIRONMENT "ASAN_OPTIONS=allocator_may_return_null=1;TSAN_OPTIONS=allocator_may_return_null=1")

    if(system STREQUAL "cuda" AND THRUST_LIKE_COMPUTE_SANITIZER)
      foreach(tool IN LISTS arg_SANITIZE)
        add_test(NAME ${tool}.${arg_NAME}
          COMMAND "${THRUST_LIKE_COMPUTE_SANITIZER}" --tool ${tool} --error-exitcode 1
                  --report-api-errors no $<TARGET_FILE:${name}> --gtest_filter=${arg_SANITIZE_FILTER})
        set_tests_properties(${tool}.${arg_NAME} PROPERTIES LABELS sanitizer TIMEOUT 300)
      endforeach()
    endif()
  endforeach()
endfunction()
