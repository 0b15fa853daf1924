// Times the kernels of course.cl on PoCL.
//
//   g++ -O2 -std=c++17 opencl.cpp -lOpenCL -o opencl && ./opencl course.cl [KERNEL [RUNS]]
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <fstream>
#include <iterator>
#include <string>

#include "workloads.h"

cl_context context;
cl_command_queue queue;
cl_program program;
std::string source;

void must(cl_int error, const char* doing) {
  if (error == CL_SUCCESS) return;
  std::fprintf(stderr, "OpenCL error %d while %s\n", error, doing);
  std::exit(1);
}

cl_device_id find_pocl() {
  cl_platform_id platforms[16];
  cl_uint count = 0;
  clGetPlatformIDs(16, platforms, &count);
  cl_device_id device = nullptr;
  for (cl_uint i = 0; i < std::min(count, 16u); ++i) {
    char name[256] = "";
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, nullptr);
    if (std::strcmp(name, "Portable Computing Language")) continue;
    clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, nullptr);
  }
  must(device ? CL_SUCCESS : CL_DEVICE_NOT_FOUND, "looking for PoCL");
  return device;
}

class Launch {
 public:
  static bool has(const Workload& work) {
    return source.find(std::string("void ") + work.name + "(") != std::string::npos;
  }

  Launch(const Workload& work, const Floats& a, const Floats& b, const Floats& c)
      : work_(work),
        kernel_(clCreateKernel(program, work.name, nullptr)),
        memory_{copy(a), copy(b), copy(c)} {
    for (int i = 0; i < 3; ++i) {
      must(clSetKernelArg(kernel_, i, sizeof(cl_mem), &memory_[i]), "passing an array");
    }
    must(clSetKernelArg(kernel_, 3, sizeof work.n, &work.n), "passing the size");
    run();  // PoCL compiles a kernel for its block's shape at the first launch.
  }

  ~Launch() {
    for (cl_mem each : memory_) clReleaseMemObject(each);
    clReleaseKernel(kernel_);
  }

  void run() {
    const size_t block[] = {work_.block[0], work_.block[1]};
    const size_t all[] = {block[0] * work_.grid[0], block[1] * work_.grid[1]};
    must(clEnqueueNDRangeKernel(queue, kernel_, 2, nullptr, all, block, 0, nullptr, nullptr),
         "launching");
    must(clFinish(queue), "waiting");
  }

  void read(Floats& c) {
    must(clEnqueueReadBuffer(queue, memory_[2], CL_TRUE, 0, c.size() * sizeof(float), c.data(), 0,
                             nullptr, nullptr),
         "reading the result");
  }

 private:
  static cl_mem copy(const Floats& values) {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float),
                          const_cast<float*>(values.data()), nullptr);
  }

  const Workload& work_;
  cl_kernel kernel_;
  cl_mem memory_[3];
};

int main(int argc, char** argv) {
  std::ifstream file(argc > 1 ? argv[1] : "");
  if (!file) return std::fputs("The first argument is the path of course.cl.\n", stderr), 2;
  source.assign(std::istreambuf_iterator<char>(file), {});
  const char* text = source.c_str();
  const cl_device_id device = find_pocl();
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  queue = clCreateCommandQueue(context, device, 0, nullptr);
  program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  must(clBuildProgram(program, 1, &device, "", nullptr, nullptr), "compiling the kernels");
  return time_workloads<Launch>(argc - 1, argv + 1);
}
