// The C side of cuda.rs. No exception crosses into Rust: each function returns null, or the exception's message.

#include <ATen/core/Tensor.h>
#include <ATen/cuda/CUDAGraph.h>
#include <ATen/ops/empty.h>
#include <c10/cuda/CUDAGuard.h>

#include <memory>
#include <string>

namespace {

struct Stream {
  // High priority lets a batch of self-play overtake the trainer's kernels, as search threads are waiting for it.
  explicit Stream(int gpu) : guard(c10::cuda::getStreamFromPool(true, static_cast<c10::DeviceIndex>(gpu))) {
    C10_CUDA_CHECK(cudaEventCreateWithFlags(&done, cudaEventBlockingSync | cudaEventDisableTiming));
  }
  ~Stream() { cudaEventDestroy(done); }

  c10::cuda::CUDAStreamGuard guard;
  // A stream's graphs never run at once, so they share their working memory.
  at::cuda::MempoolId_t pool = at::cuda::graph_pool_handle();
  // Waiting on this sleeps, where waiting on the stream would keep a core spinning.
  cudaEvent_t done = nullptr;
};

template <typename Work>
const char* attempt(Work work) {
  thread_local std::string message;
  try {
    work();
    return nullptr;
  } catch (const c10::Error& error) {
    message = error.what_without_backtrace();
  } catch (const std::exception& error) {
    message = error.what();
  }
  return message.c_str();
}

}  // namespace

extern "C" {

const char* tabula_stream_enter(int gpu, Stream** stream) {
  return attempt([&] { *stream = new Stream(gpu); });
}

const char* tabula_stream_wait(Stream* stream) {
  return attempt([&] {
    C10_CUDA_CHECK(cudaEventRecord(stream->done, stream->guard.current_stream()));
    C10_CUDA_CHECK(cudaEventSynchronize(stream->done));
  });
}

const char* tabula_stream_free(Stream* stream) {
  return attempt([&] { delete stream; });
}

const char* tabula_capture_begin(Stream* stream, at::cuda::CUDAGraph** graph) {
  return attempt([&] {
    auto made = std::make_unique<at::cuda::CUDAGraph>();
    made->capture_begin(stream->pool, cudaStreamCaptureModeThreadLocal);
    *graph = made.release();
  });
}

const char* tabula_capture_end(at::cuda::CUDAGraph* graph) {
  return attempt([&] { graph->capture_end(); });
}

const char* tabula_graph_replay(at::cuda::CUDAGraph* graph) {
  return attempt([&] { graph->replay(); });
}

const char* tabula_graph_free(at::cuda::CUDAGraph* graph) {
  return attempt([&] { delete graph; });
}

const char* tabula_pinned(const at::Tensor* tensor, at::Tensor** pinned) {
  return attempt([&] {
    *pinned = new at::Tensor(at::empty(tensor->sizes(), tensor->options().pinned_memory(true)).copy_(*tensor));
  });
}

const char* tabula_queue_copy(at::Tensor* to, const at::Tensor* from) {
  return attempt([&] { to->copy_(*from, /*non_blocking=*/true); });
}

}  // extern "C"
