FetchContent_MakeAvailable(GTest)
thrust_like_require_cccl()
include(../cmake/add_test.cmake)

add_subdirectory(block)
