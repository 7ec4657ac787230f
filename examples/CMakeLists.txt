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
