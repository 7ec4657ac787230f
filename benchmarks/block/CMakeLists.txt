thrust_like_add_benchmark(block block.cu)
