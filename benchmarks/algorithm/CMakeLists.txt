thrust_like_add_benchmark(routes routes.cu)
thrust_like_add_benchmark(on_device on_device.cu)
thrust_like_add_benchmark(mdspan mdspan.cu)
thrust_like_add_benchmark(batch batch.cu)
