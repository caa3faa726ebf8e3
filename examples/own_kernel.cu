// The kernel of own_kernel.c, for nvcc or hipcc.
#if defined(__HIP__)
  #include <hip/hip_runtime.h>
  #define cudaStream_t     hipStream_t
  #define cudaGetLastError hipGetLastError
#endif

__global__ void cube(size_t n, double *x)
{
  const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;

  if (i < n) x[i] = x[i] * x[i] * x[i];
}

// There is no need to wait: Graft queues its next operation on the same stream.
extern "C" int QueueCube(size_t n, double *x, void *stream)
{
  constexpr unsigned threads = 256;

  if (n > 0) cube<<<(n + threads - 1) / threads, threads, 0, static_cast<cudaStream_t>(stream)>>>(n, x);
  return cudaGetLastError();
}
