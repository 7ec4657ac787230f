// libcu++'s tuple and pair, which work in kernels, under Thrust's names.
#pragma once

#include <thrust_like/traits/cccl.h>

#include <cuda/std/tuple>
#include <cuda/std/utility>

namespace THRUST_LIKE_NAMESPACE {

using ::cuda::std::get;
using ::cuda::std::make_pair;
using ::cuda::std::make_tuple;
using ::cuda::std::pair;
using ::cuda::std::tie;
using ::cuda::std::tuple;
using ::cuda::std::tuple_element;
using ::cuda::std::tuple_size;

}  // namespace THRUST_LIKE_NAMESPACE
