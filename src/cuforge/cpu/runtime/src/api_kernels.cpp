// Launches, checked against a GPU's limits, and what the API tells about a kernel.
#include <algorithm>
#include <cstring>
#include <memory>

#include "addresses.h"
#include "api_allocations.h"
#include "api_work.h"
#include "observer.h"
#include "report.h"

namespace cuforge::api {
namespace {

constexpr size_t kMaxThreadsPerMultiprocessor = 2048;
constexpr size_t kMaxBlocksPerMultiprocessor = 32;
constexpr size_t kReservedSharedPerBlock = 1024;

// What <<<>>> said. A stack, since a launch's arguments may themselves launch kernels.
constexpr unsigned kDeepestNesting = 16;
struct Configurations {
  LaunchConfig pushed[kDeepestNesting];
  unsigned count;
  Site site;  // of the one that was popped last, until its launch
};
__thread Configurations configurations = {};

std::string shape(dim3 size) {
  return std::to_string(size.x) + " x " + std::to_string(size.y) + " x " + std::to_string(size.z);
}

bool fits(dim3 size, dim3 limit) {
  return size.x <= limit.x && size.y <= limit.y && size.z <= limit.z;
}

void check_limits(const Grid& launch) {
  const auto refuse = [](const std::string& detail) { fail(cudaErrorInvalidValue, detail); };
  const dim3 grid = launch.config.grid, block = launch.config.block;
  const dim3 largest_grid(INT_MAX, 65535, 65535), largest_block(1024, 1024, 64);
  if (!volume(grid) || !fits(grid, largest_grid))
    refuse("the grid is " + shape(grid) + " blocks; each side must be from 1 to " +
           shape(largest_grid));
  if (!volume(block) || !fits(block, largest_block) || volume(block) > kMaxThreadsPerBlock) {
    refuse("the block is " + shape(block) +
           " threads; it must have from 1 to 1024 in all, and at most 64 in z");
  }
  if (volume(block) > launch.kernel->max_threads)
    refuse("the block is " + shape(block) + " threads; __launch_bounds__ allows " +
           std::to_string(launch.kernel->max_threads));
  if (launch.config.shared > launch.kernel->max_dynamic_shared) {
    refuse("the launch asks for " + std::to_string(launch.config.shared) +
           " bytes of dynamic shared memory; the kernel's limit is " +
           std::to_string(launch.kernel->max_dynamic_shared));
  }
  if (launch.config.cooperative && volume(grid) > kMaxResidentBlocks) {
    fail(cudaErrorCooperativeLaunchTooLarge, "a cooperative launch on the CPU device has at most " +
                                                 std::to_string(kMaxResidentBlocks) + " blocks");
  }
}

void run(const Grid& grid) {
  if (observer) observer->launching(grid);
  const KernelFault fault = [&] {
    const Unlocked unlocked;
    return run_grid(grid);
  }();
  record_fault(fault, grid);
}

// A launch with its own copy of the arguments.
struct StoredLaunch {
  Grid grid;
  std::vector<Line> bytes;

  void assign(const Grid& launch, void** arguments) {
    const Kernel& kernel = *launch.kernel;
    bytes.resize(kernel.argument_bytes / sizeof(Line) + 1);
    grid = launch;
    grid.arguments = bytes.data();
    for (unsigned index = 0; index < kernel.parameter_count; ++index) {
      const Parameter& parameter = kernel.parameters[index];
      void* const place = reinterpret_cast<char*>(bytes.data()) + parameter.offset;
      std::memcpy(place, arguments[index], parameter.size);
      if (!parameter.may_hold_pointers) continue;
      void** const words = static_cast<void**>(place);
      std::transform(words, words + parameter.size / sizeof(void*), words, argument_for_kernel);
    }
  }
};

Work launch_in_graph(const Grid& grid, void** arguments) {
  const auto stored = std::make_shared<StoredLaunch>();
  stored->assign(grid, arguments);
  return {cudaGraphNodeTypeKernel, [stored] { run(stored->grid); }};
}

// It runs once, and leaves its storage to the next: allocating would cost more than a small kernel.
Work launch_in_queue(const Grid& grid, void** arguments) {
  static auto& spare = *new std::vector<StoredLaunch*>;
  if (spare.empty()) spare.push_back(new StoredLaunch);
  StoredLaunch* const stored = spare.back();
  spare.pop_back();
  stored->assign(grid, arguments);
  Work work{cudaGraphNodeTypeKernel, [stored] {
              if (!device_fault()) run(stored->grid);
              spare.push_back(stored);
            }};
  work.runs_after_fault = true;
  return work;
}

Kernel& kernel_at(const void* function) {
  require(function, "the kernel is null", cudaErrorInvalidDeviceFunction);
  Kernel* const kernel = find_kernel(function);
  require(kernel, "the function is no kernel, or exists only where __CUDA_ARCH__ is not defined",
          cudaErrorInvalidDeviceFunction);
  return *kernel;
}

void check_launch(const Grid& grid, void** arguments) {
  require(arguments || !grid.kernel->parameter_count, "the array of arguments is null");
  check_limits(grid);
}

cudaError_t launch_by_address(const void* function, const LaunchConfig& config, void** arguments) {
  Call launch{"cudaLaunchKernel", true, config.site};
  return call(launch, [&] {
    const Grid grid{&kernel_at(function), config, nullptr};
    launch.kernel = grid.kernel->name;
    check_launch(grid, arguments);
    const auto work = is_capturing(config.stream) ? launch_in_graph : launch_in_queue;
    submit(config.stream, work(grid, arguments));
  });
}

}  // namespace

Work kernel_work(const cudaKernelNodeParams& launch) {
  const LaunchConfig config{launch.gridDim, launch.blockDim, launch.sharedMemBytes, {}, false, {}};
  const Grid grid{&kernel_at(launch.func), config, nullptr};
  check_launch(grid, launch.kernelParams);
  return launch_in_graph(grid, launch.kernelParams);
}

}  // namespace cuforge::api

using namespace cuforge::api;

extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared,
                                                cudaStream_t stream, const char* file, int line) {
  Configurations& own = configurations;
  // Only launches whose arguments threw an exception can fill it.
  if (own.count == kDeepestNesting) own.count = 0;
  own.pushed[own.count++] = {grid, block, shared, stream, false, {file, line}};
  return 0;
}

extern "C" int __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared,
                                          cudaStream_t* stream) {
  Configurations& own = configurations;
  if (own.count == 0) {
    cuforge::report_and_exit({"kernel-not-launched", "error", "a kernel was called as a function",
                              "Launch it: name<<<blocks, threads>>>(arguments)."});
  }
  const cuforge::LaunchConfig& config = own.pushed[--own.count];
  *grid = config.grid;
  *block = config.block;
  *shared = config.shared;
  *stream = config.stream;
  own.site = config.site;
  return 0;
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t shared, cudaStream_t stream) {
  const cuforge::Site site = std::exchange(configurations.site, {});
  return launch_by_address(function, {grid, block, shared, stream, false, site}, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block,
                                        void** arguments, size_t shared, cudaStream_t stream) {
  return launch_by_address(function, {grid, block, shared, stream, true, {}}, arguments);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function,
                                void** arguments) {
  if (!config) return call("cudaLaunchKernel", [&] { given(config); });
  // The other attributes only tune the speed.
  const bool cooperative = std::any_of(
      config->attrs, config->attrs + config->numAttrs, [](const cudaLaunchAttribute& attribute) {
        return attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative;
      });
  return launch_by_address(function,
                           {config->gridDim,
                            config->blockDim,
                            config->dynamicSmemBytes,
                            config->stream,
                            cooperative,
                            {}},
                           arguments);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return call(__func__, [&] {
    const cuforge::Kernel& kernel = kernel_at(function);
    given(attributes) = {};
    attributes->sharedSizeBytes = kernel.static_shared;
    attributes->maxThreadsPerBlock = kernel.max_threads;
    attributes->maxDynamicSharedSizeBytes = kernel.max_dynamic_shared;
    attributes->preferredShmemCarveout = cudaSharedmemCarveoutDefault;
    attributes->ptxVersion = attributes->binaryVersion = 90;
    attributes->numRegs = 32;  // the most that still allows full occupancy
    cuforge::report({"cpu-result-may-differ", "note",
                     "The CPU device does not know a kernel's use of registers or of local "
                     "memory: cudaFuncGetAttributes gives placeholders for them.",
                     "Ask on a GPU, with `cuforge run --device gpu`.", kernel.site});
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  cudaGetLastError();  // in CUDA 13.0, this call forgets an earlier error
  return call(__func__, [&] {
    cuforge::Kernel& kernel = kernel_at(function);
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
      return require(value >= -1 && value <= 100, "the carveout is a percentage");
    }
    require(attribute == cudaFuncAttributeMaxDynamicSharedMemorySize, "no such attribute");
    require(value >= 0 && value + kernel.static_shared <= cuforge::kMaxSharedPerBlock,
            "a block has at most 227 KiB of shared memory");
    kernel.max_dynamic_shared = value;
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache) {
  return call(__func__, [&] { kernel_at(function); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig) {
  return call(__func__, [&] { kernel_at(function); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, size_t shared) {
  return call(__func__, [&] {
    const cuforge::Kernel& kernel = kernel_at(function);
    require(threads > 0, "the block is empty");
    given(blocks) = 0;
    if (static_cast<unsigned>(threads) > kernel.max_threads || shared > kernel.max_dynamic_shared)
      return;
    const size_t in_whole_warps = (threads + warpSize - 1) / warpSize * warpSize;
    *blocks = std::min<size_t>(
        {kMaxBlocksPerMultiprocessor, kMaxThreadsPerMultiprocessor / in_whole_warps,
         (cuforge::kMaxSharedPerBlock + kReservedSharedPerBlock) /
             (shared + kernel.static_shared + kReservedSharedPerBlock),
         std::max(1u, cuforge::kMaxResidentBlocks / cuforge::worker_count())});
  });
}
