# Compiles every C++ block of the manual, in one file after context.h. A block that includes or
# defines something stands at file scope, and any other becomes the body of a function.
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})

set(code "#include <testing/docs/context.h>\n")
set(blocks 0)
foreach(page IN LISTS pages)
  file(READ "${page}" text)
  while(text MATCHES "```cpp\n([^`]*)```(.*)")
    set(block "${CMAKE_MATCH_1}")
    set(text "${CMAKE_MATCH_2}")
    math(EXPR blocks "${blocks} + 1")
    if(NOT block MATCHES "(^|\n)(#include|struct|template|__global__)")
      set(block "void block_${blocks}() {\n${block}}\n")
    endif()
    string(APPEND code "\n// ${page}\n${block}")
  endwhile()
endforeach()
file(GENERATE OUTPUT manual.cu CONTENT "${code}")

# An example may name a result and not use it.
add_library(manual OBJECT "${CMAKE_CURRENT_BINARY_DIR}/manual.cu")
target_link_libraries(manual PRIVATE thrust_like::thrust_like)
target_compile_options(manual PRIVATE --extended-lambda -diag-suppress=177,550)
