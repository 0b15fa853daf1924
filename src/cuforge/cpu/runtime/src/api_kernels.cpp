// Launches, checked against a GPU's limits, and what the API tells about a kernel.
#include <algorithm>
#include <cstring>
#include <memory>

#include "api_allocations.h"
#include "api_work.h"
#include "observer.h"
#include "report.h"

namespace cuforge::api {
namespace {

constexpr size_t kMaxThreadsPerMultiprocessor = 2048;
constexpr size_t kMaxBlocksPerMultiprocessor = 32;
constexpr size_t kReservedSharedPerBlock = 1024;

thread_local cudaError_t launch_result = cudaSuccess;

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

// Such a launch works here, where there is only one memory, and faults on a GPU.
void warn_of_host_pointer(const Grid& grid, const PointerArgument& pointer) {
  if (!pointer.address || observer || is_in_device_heap(pointer.address)) return;
  const Allocation* found = find_allocation_near(pointer.address);
  const std::string argument =
      std::string("The argument `") + pointer.name + "` of " + grid.kernel->name;
  if (found && found->is_shadow() && found->base == pointer.address) {
    report({"illegal-address", "warning",
            argument + " is the host's address of the variable `" + found->name +
                "`. On a GPU, a kernel that uses it faults.",
            "Pass the address that cudaGetSymbolAddress gives, or name the variable in the kernel.",
            grid.config.site, grid.kernel->name});
  } else if ((!found || found->is_shadow()) && !trusts_host_pointers) {
    report({"illegal-address", "warning",
            argument + " points to host memory, or to memory that has been freed. On a GPU, a "
                       "kernel that uses it faults.",
            "Allocate it with cudaMalloc and copy with cudaMemcpy, or use cudaMallocManaged.",
            grid.config.site, grid.kernel->name});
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
  struct alignas(64) Line {
    char bytes[64];
  };
  Grid grid;
  std::vector<Line> body;

  void assign(const Grid& launch) {
    body.resize(launch.body_size / sizeof(Line) + 1);
    grid = launch;
    grid.body = std::memcpy(body.data(), launch.body, launch.body_size);
  }
};

Work launch_in_graph(const Grid& grid) {
  const auto stored = std::make_shared<StoredLaunch>();
  stored->assign(grid);
  return {cudaGraphNodeTypeKernel, [stored] { run(stored->grid); }};
}

// It runs once, and leaves its storage to the next: allocating would cost more than a small kernel.
Work launch_in_queue(const Grid& grid) {
  static auto& spare = *new std::vector<StoredLaunch*>;
  if (spare.empty()) spare.push_back(new StoredLaunch);
  StoredLaunch* const stored = spare.back();
  spare.pop_back();
  stored->assign(grid);
  Work work{cudaGraphNodeTypeKernel, [stored] {
              if (!device_fault()) run(stored->grid);
              spare.push_back(stored);
            }};
  work.runs_after_fault = true;
  return work;
}

const KernelFunction& callable(const void* function) {
  require(function, "the kernel is null", cudaErrorInvalidDeviceFunction);
  const Unlocked unlocked;
  const KernelFunction* found = find_function(function);
  if (!found) unsupported("a kernel that is known only as a void* made outside a .cu file", {});
  return *found;
}

// Null where it cannot be asked; its limits are then those of any kernel.
Kernel* described(const void* function) {
  require(function, "the kernel is null", cudaErrorInvalidDeviceFunction);
  const Unlocked unlocked;
  return describe_kernel(function);
}

Kernel limits_of(const void* function) {
  const Kernel* kernel = described(function);
  return kernel ? *kernel : Kernel{"", {}, kMaxThreadsPerBlock};
}

cudaError_t launch_by_address(const void* function, const LaunchConfig& config, void** arguments) {
  const KernelFunction* kernel = nullptr;
  const cudaError_t error = call("cudaLaunchKernel", [&] {
    kernel = &callable(function);
    require(arguments || !kernel->argument_count, "the array of arguments is null");
  });
  if (error) return error;
  configure_launch(config);
  kernel->call(function, arguments);
  return launch_result;
}

}  // namespace

Work kernel_work(const cudaKernelNodeParams& launch) {
  const KernelFunction& kernel = callable(launch.func);
  require(launch.kernelParams || !kernel.argument_count, "the array of arguments is null");
  struct Caught {
    Grid grid;
    Work work;
  } caught = {};
  {
    const Unlocked unlocked;
    intercept_next_launch(
        [](const Grid& grid, void* context) {
          *static_cast<Caught*>(context) = {grid, launch_in_graph(grid)};
        },
        &caught);
    configure_launch(
        LaunchConfig{launch.gridDim, launch.blockDim, launch.sharedMemBytes, nullptr, false, {}});
    kernel.call(launch.func, launch.kernelParams);
    intercept_next_launch(nullptr, nullptr);
  }
  require(caught.grid.kernel, "the function is not a kernel", cudaErrorInvalidDeviceFunction);
  check_limits(caught.grid);
  return caught.work;
}

}  // namespace cuforge::api

using namespace cuforge::api;

void cuforge::submit_launch(const Grid& grid, std::initializer_list<PointerArgument> pointers) {
  launch_result = call(Call{"cudaLaunchKernel", true, grid.config.site, grid.kernel->name}, [&] {
    check_limits(grid);
    for (const PointerArgument& pointer : pointers) warn_of_host_pointer(grid, pointer);
    const cudaStream_t stream = grid.config.stream;
    submit(stream, is_capturing(stream) ? launch_in_graph(grid) : launch_in_queue(grid));
  });
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t shared, cudaStream_t stream) {
  return launch_by_address(function, {grid, block, shared, stream, false, {}}, arguments);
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
    const cuforge::Kernel kernel = limits_of(function);
    given(attributes) = {};
    attributes->maxThreadsPerBlock = kernel.max_threads;
    attributes->maxDynamicSharedSizeBytes = kernel.max_dynamic_shared;
    attributes->preferredShmemCarveout = cudaSharedmemCarveoutDefault;
    attributes->ptxVersion = attributes->binaryVersion = 90;
    attributes->numRegs = 32;  // the most that still allows full occupancy
    cuforge::report({"cpu-result-may-differ", "note",
                     "The CPU device does not know a kernel's use of registers or of static "
                     "memory: cudaFuncGetAttributes gives placeholders for them.",
                     "Ask on a GPU, with `cuforge run --device gpu`.", kernel.site});
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  cudaGetLastError();  // in CUDA 13.0, this call forgets an earlier error
  return call(__func__, [&] {
    cuforge::Kernel* kernel = described(function);
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
      return require(value >= -1 && value <= 100, "the carveout is a percentage");
    }
    require(attribute == cudaFuncAttributeMaxDynamicSharedMemorySize, "no such attribute");
    require(static_cast<size_t>(value) <= cuforge::kMaxSharedPerBlock,
            "a block has at most 227 KiB of shared memory");
    if (!kernel) {
      const Unlocked unlocked;
      cuforge::unsupported("cudaFuncSetAttribute on a kernel whose parameters are not plain data",
                           {});
    }
    kernel->max_dynamic_shared = value;
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache) {
  return call(__func__, [&] { described(function); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig) {
  return call(__func__, [&] { described(function); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, size_t shared) {
  return call(__func__, [&] {
    const cuforge::Kernel kernel = limits_of(function);
    require(threads > 0, "the block is empty");
    given(blocks) = 0;
    if (static_cast<unsigned>(threads) > kernel.max_threads || shared > kernel.max_dynamic_shared)
      return;
    const size_t in_whole_warps = (threads + warpSize - 1) / warpSize * warpSize;
    *blocks = std::min<size_t>(
        {kMaxBlocksPerMultiprocessor, kMaxThreadsPerMultiprocessor / in_whole_warps,
         (cuforge::kMaxSharedPerBlock + kReservedSharedPerBlock) /
             (shared + kReservedSharedPerBlock),
         std::max(1u, cuforge::kMaxResidentBlocks / cuforge::worker_count())});
  });
}
