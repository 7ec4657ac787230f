thrust_like_add_benchmark(transfer transfer.cu)
thrust_like_run_benchmark(taskset -c 0 $<TARGET_FILE:bench.transfer>)
thrust_like_run_benchmark(taskset -c 0,1 $<TARGET_FILE:bench.transfer>)
thrust_like_add_benchmark(fresh_process fresh_process.cu)
