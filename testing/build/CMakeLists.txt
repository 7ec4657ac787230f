# Without optimisation nothing is inlined, so the linker chooses among the parts for every function.
set(CMAKE_CXX_FLAGS_RELEASE "")
set(CMAKE_CUDA_FLAGS_RELEASE "")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

thrust_like_add_test(plain.cpp ONLY cuda)

# Builds <source>, with the flags that follow, as the objects <name> and the library <name>.shared.
function(thrust_like_add_part name system source)
  add_library(${name} OBJECT "${source}")
  target_link_libraries(${name} PUBLIC ${thrust_like_${system}_target} PRIVATE thrust_like_warnings)
  target_compile_definitions(${name} PRIVATE PART_NAME="${name}")
  target_compile_options(${name} PRIVATE ${ARGN})
  add_library(${name}.shared SHARED)
  target_link_libraries(${name}.shared PRIVATE ${name})
endfunction()

# Runs linking.cpp with the parts that follow, in that order and its reverse. <how> joins them as
# objects, shared libraries or plugins.
function(thrust_like_add_linking_tests system how)
  if(NOT TARGET ${system}.linking)
    add_library(${system}.linking OBJECT linking.cpp)
    target_link_libraries(${system}.linking PUBLIC ${system}.main)
  endif()
  set(reversed ${ARGN})
  list(REVERSE reversed)

  foreach(parts "${ARGN}" "${reversed}")
    string(JOIN "." name ${system}.build.${how} ${parts})
    add_executable(${name})
    target_link_libraries(${name} PRIVATE ${system}.linking)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS ${system} SKIP_RETURN_CODE 77 TIMEOUT 60)

    list(TRANSFORM parts APPEND .shared OUTPUT_VARIABLE libraries)
    if(how STREQUAL "objects")
      target_link_libraries(${name} PRIVATE ${parts})
    elseif(how STREQUAL "shared")
      target_link_libraries(${name} PRIVATE ${libraries})
      target_link_options(${name} PRIVATE LINKER:--no-as-needed)
    else()
      add_dependencies(${name} ${libraries})
      set_target_properties(${name} PROPERTIES ENABLE_EXPORTS ON)
      list(TRANSFORM libraries REPLACE ".+" "$<TARGET_FILE:\\0>")
      list(JOIN libraries ":" plugins)
      set_tests_properties(${name} PROPERTIES ENVIRONMENT "PLUGINS=${plugins}")
    endif()
  endforeach()
endfunction()

thrust_like_add_part(hidden cpu part.cpp -fvisibility=hidden -fvisibility-inlines-hidden)
add_library(twin.shared SHARED)
target_link_libraries(twin.shared PRIVATE hidden)
thrust_like_add_linking_tests(cpu shared hidden twin)
# Only g++ marks symbols as unique, which joins them even in libraries that are loaded privately.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  thrust_like_add_linking_tests(cpu plugins hidden twin)
endif()

if(CMAKE_CUDA_COMPILER)
  set(part_cu "${CMAKE_CURRENT_BINARY_DIR}/part.cu")
  file(CONFIGURE OUTPUT "${part_cu}" CONTENT "#include <testing/build/part.cpp>\n")
  thrust_like_add_part(plain cuda part.cpp)
  thrust_like_add_part(nvcc_75 cuda "${part_cu}")
  thrust_like_add_part(nvcc_80 cuda "${part_cu}" -Xcompiler=-O2)
  thrust_like_add_part(hidden_nvcc_80 cuda "${part_cu}" -Xcompiler=-fvisibility=hidden)
  set_target_properties(nvcc_75 PROPERTIES CUDA_ARCHITECTURES 75-virtual)
  set_target_properties(nvcc_80 hidden_nvcc_80 PROPERTIES CUDA_ARCHITECTURES 80-virtual)

  thrust_like_add_linking_tests(cuda objects plain nvcc_75)
  # The optimised part inlines some of a call, and takes the rest from both of the others.
  thrust_like_add_linking_tests(cuda objects plain nvcc_75 nvcc_80)
  thrust_like_add_linking_tests(cuda shared plain nvcc_75)
  thrust_like_add_linking_tests(cuda shared nvcc_75 nvcc_80)
  thrust_like_add_linking_tests(cuda shared plain nvcc_75 hidden_nvcc_80)

  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    thrust_like_add_linking_tests(cuda plugins plain hidden_nvcc_80)
  endif()

  # Lists any variable that lacks THRUST_LIKE_PROCESS_WIDE, but for those that are right to differ.
  set(own "8immortalI|module_is_kept|legacy_stream_noted|supported|trace_range|block_shared|renewed|answered")
  add_test(NAME build.no_hidden_state COMMAND sh -c
    "! \"$0\" \"$1\" | grep -E ' [bd] _ZZ?N11thrust_like' | grep -vE '${own}'"
    "${CMAKE_NM}" $<TARGET_FILE:hidden_nvcc_80.shared>)
endif()
