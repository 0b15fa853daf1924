// Pairs each kernel and variable of a file's host side with that of its device side.
#include <algorithm>
#include <cstring>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "addresses.h"
#include "api_call.h"
#include "module.h"
#include "observer.h"

namespace cuforge {
namespace {

constexpr std::size_t kDefaultSharedLimit = 48 * 1024;

struct Registry {
  std::mutex mutex;  // of the modules, which workers read
  std::vector<const Module*> modules;
  std::unordered_map<const void*, Kernel*> kernels;
};

Registry& registry() {
  static Registry* const instance = new Registry;
  return *instance;
}

template <class Entry>
Entry* named(Entry* const* list, const char* symbol) {
  // Under separate compilation clang adds a digest to static names, which the lowering takes off.
  std::string_view name = symbol;
  name = name.substr(0, std::min(name.rfind("__intern__"), name.rfind("__static__")));
  while (*list && (*list)->symbol != name && std::strcmp((*list)->symbol, symbol) != 0) ++list;
  return *list;
}

}  // namespace

Kernel* find_kernel(const void* stub) {
  const auto found = registry().kernels.find(stub);
  return found == registry().kernels.end() ? nullptr : found->second;
}

std::vector<const Module*> all_modules() {
  const std::lock_guard<std::mutex> lock(registry().mutex);
  return registry().modules;
}

}  // namespace cuforge

using namespace cuforge;

// clang chooses the last four names. Each file registers twice: see cuforge/launch.h.
extern "C" {

void cuforge_register_module(const Module* module) {
  {
    const std::lock_guard<std::mutex> lock(registry().mutex);
    auto& modules = registry().modules;
    if (std::count(modules.begin(), modules.end(), module)) return;
    modules.push_back(module);
  }
  for (Kernel* const* kernel = module->kernels; *kernel; ++kernel) {
    std::size_t size = 0;
    for (DeviceVariable* const* each = (*kernel)->variables; *each; ++each) {
      if ((*each)->space == Space::shared) size += (*each)->size;
    }
    (*kernel)->static_shared = size;
    (*kernel)->max_dynamic_shared = kDefaultSharedLimit - std::min(size, kDefaultSharedLimit);
  }
  if (observer) observer->module_loaded(*module);
}

int __cudaRegisterFunction(const Module* module, const void* stub, const char* symbol) {
  api::query("cudaRegisterFunction", [&] {
    if (Kernel* kernel = named(module->kernels, symbol)) registry().kernels.emplace(stub, kernel);
  });
  return 0;
}

void __cudaRegisterVar(const Module* module, void* shadow, const char* symbol) {
  DeviceVariable* const variable = named(module->variables, symbol);
  if (!variable || variable->address == shadow) return;
  if (variable->space == Space::managed) {
    variable->address = std::memcpy(shadow, variable->address, variable->size);
  }
  register_variable(shadow, variable->address, variable->size, variable->space, variable->name);
}

void __cudaRegisterFatBinaryEnd(const Module*) {}
void __cudaUnregisterFatBinary(const Module*) {}
}
