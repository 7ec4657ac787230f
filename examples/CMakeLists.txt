# The demo holds a build of its work for each device system, and chooses when it runs.
add_library(demo_on_cpu OBJECT demo/on_cpu.cpp)
target_link_libraries(demo_on_cpu PRIVATE thrust_like::cpu thrust_like_warnings)

add_executable(demo demo/main.cpp)
set_target_properties(demo PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(demo PRIVATE demo_on_cpu thrust_like_headers thrust_like_warnings)

if(CMAKE_CUDA_COMPILER)
  target_sources(demo PRIVATE demo/on_gpu.cu)
  target_compile_definitions(demo PRIVATE DEMO_HAS_CUDA)
  target_link_libraries(demo PRIVATE thrust_like::thrust_like)
endif()

add_custom_target(run_demo COMMAND demo USES_TERMINAL)

add_executable(device_table_on_cpu device_table.cpp)
target_link_libraries(device_table_on_cpu PRIVATE thrust_like::cpu thrust_like_warnings)
if(CMAKE_CUDA_COMPILER)
  add_executable(device_table device_table.cpp)
  target_link_libraries(device_table PRIVATE thrust_like::thrust_like thrust_like_warnings)
endif()

# Each of these checks its own result. Further arguments are a launcher.
function(thrust_like_add_example name source library)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${library} thrust_like_warnings)
  if(THRUST_LIKE_BUILD_TESTS)
    add_test(NAME ${name} COMMAND ${ARGN} $<TARGET_FILE:${name}>)
    set_tests_properties(${name} PROPERTIES LABELS example TIMEOUT 300
      SKIP_REGULAR_EXPRESSION "No device to run on")
  endif()
endfunction()

if(CMAKE_CUDA_COMPILER)
  foreach(name port_from_thrust double_buffered_tiles overlapped_loader string_column out_of_core)
    thrust_like_add_example(${name} ${name}.cu thrust_like::thrust_like)
  endforeach()
  if(THRUST_LIKE_BUILD_TESTS)
    set_tests_properties(out_of_core PROPERTIES RUN_SERIAL ON)  # it takes nearly the whole device
  endif()
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND AND TARGET CCCL::libcudacxx)
  set(two_ranks ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2)
  thrust_like_add_example(halo_exchange_on_cpu halo_exchange.cpp "thrust_like::cpu;MPI::MPI_CXX" ${two_ranks})
  if(CMAKE_CUDA_COMPILER)
    thrust_like_add_example(halo_exchange halo_exchange.cpp "thrust_like::thrust_like;MPI::MPI_CXX" ${two_ranks})
  endif()
endif()

if(THRUST_LIKE_BUILD_TESTS)
  function(thrust_like_add_demo_test name file expected)
    add_test(NAME demo.${name} COMMAND demo "${file}")
    set_tests_properties(demo.${name} PROPERTIES LABELS example PASS_REGULAR_EXPRESSION "${expected}")
  endfunction()

  file(TOUCH "${CMAKE_CURRENT_BINARY_DIR}/an empty file")
  thrust_like_add_demo_test(file $<TARGET_FILE:demo> "All [0-9]+ bytes came back unchanged")
  thrust_like_add_demo_test(empty_file "an empty file" "an empty file is empty")
  thrust_like_add_demo_test(missing_file missing "cannot read missing: No such file")
  thrust_like_add_demo_test(folder . "cannot read .: Is a directory")

  foreach(table device_table device_table_on_cpu)
    if(TARGET ${table})
      add_test(NAME ${table} COMMAND ${table})
      set_tests_properties(${table} PROPERTIES LABELS example SKIP_REGULAR_EXPRESSION "^No device"
        PASS_REGULAR_EXPRESSION "total_memory +[0-9.]+ [MGT]iB.*managed_memory +(yes|no)")
    endif()
  endforeach()
endif()
