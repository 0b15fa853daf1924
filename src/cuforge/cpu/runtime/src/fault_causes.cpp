#include "fault_causes.h"

#include <cstring>

#include "addresses.h"
#include "areas.h"
#include "grid.h"
#include "pages.h"
#include "variables.h"

namespace cuforge {
namespace {

constexpr int kIllegalAddress = 700;
constexpr int kMisalignedAddress = 716;
constexpr std::uintptr_t kIndexRange = std::uintptr_t{1} << 32;

constexpr char kCheckTheIndex[] = "Check the index against the number of elements.";
constexpr char kUseDeviceMemory[] =
    "Allocate it with cudaMalloc and copy with cudaMemcpy, or use cudaMallocManaged. The same "
    "holds for a pointer inside a struct or an array, for a reference, and for `this`.";

const void* pointer_to(std::uintptr_t address) { return reinterpret_cast<const void*>(address); }

bool is_within(std::uintptr_t address, std::uintptr_t center, std::uintptr_t reach) {
  return address - center + reach < 2 * reach;
}

std::string verb_of(const BadAccess& access) {
  const char* const verbs[] = {"uses", "reads", "writes", "jumps to", "returns to"};
  return verbs[static_cast<int>(access.kind)];
}

std::string quoted_name(const Variable& variable) { return std::string("`") + variable.name + "`"; }

std::string name_of(const Area& area) {
  return area.what ? area.what : "an allocation of " + std::to_string(area.size) + " bytes";
}

bool has_slack_at(const Area& area, std::uintptr_t address) {
  return address - as_number(area.start - area.before) < area.before + area.size + area.after;
}

Cause misaligned(const BadAccess& access) {
  return {kMisalignedAddress,
          verb_of(access) + " an address that is not a multiple of the size of its type",
          "Align the offset to the type, such as 16 bytes for float4, or use a narrower type."};
}

Cause wild_pointer(const BadAccess& access) {
  return {kIllegalAddress, verb_of(access) + " an address far from all of the device's memory",
          "Check the index, and that the pointer is set and comes from cudaMalloc."};
}

Cause among_areas(const BadAccess& access, std::uintptr_t address) {
  const std::string verb = verb_of(access);
  for (const std::uintptr_t element_size : {1, 2, 4, 8, 16}) {
    const std::uintptr_t meant = address - element_size * kIndexRange;
    const auto area = area_near(meant);
    if (area && has_slack_at(*area, meant) && meant < as_number(area->start)) {
      return {kIllegalAddress,
              verb + " far beyond " + name_of(*area) + ", by an unsigned index that went below 0",
              "Test the index before you subtract from it: threadIdx.x - 1 is unsigned."};
    }
  }
  const auto area = area_near(address);
  if (!area) return wild_pointer(access);
  const std::uintptr_t start = as_number(area->start);
  if (area->is_freed && has_slack_at(*area, address)) {
    return {kIllegalAddress, verb + " freed memory, once " + name_of(*area),
            "Free it only after the last launch that uses it."};
  }
  if (area->is_freed) return wild_pointer(access);
  if (area->what) {
    return {kIllegalAddress, verb + " outside " + area->what,
            std::strstr(area->what, "shared")
                ? "Check the index against the size. An `extern __shared__` array has the bytes "
                  "that the third value in <<<...>>> gives."
                : kCheckTheIndex};
  }
  const std::string where =
      address < start ? std::to_string(start - address) + " bytes before the start of "
                      : std::to_string(address - start - area->size) + " bytes past the end of ";
  return {kIllegalAddress, verb + " " + where + name_of(*area), kCheckTheIndex};
}

// A table of virtual functions lies in the program's file, and holds addresses in it.
bool may_be_virtual_table(std::uintptr_t host) {
  return host % sizeof host == 0 && is_in_image(pointer_to(host)) &&
         is_in_image(*static_cast<const void* const*>(pointer_to(host)));
}

Cause in_variable(const BadAccess& access, const Variable& variable) {
  if (variable.real != variable.shadow) {
    return {
        kIllegalAddress,
        verb_of(access) + " the host's address of the variable " + quoted_name(variable),
        "Pass the address that cudaGetSymbolAddress gives, or name the variable in the kernel."};
  }
  // A GPU would not fault.
  report_and_exit(
      {"cpu-unsupported",
       "error",
       "the CPU device cannot follow a pointer that the host stored in memory, if it points to " +
           (variable.name ? "the __managed__ variable " + quoted_name(variable)
                          : "memory from cudaHostRegister"),
       "Pass the pointer as an argument of the kernel, or store the one that "
       "cudaHostGetDevicePointer gives.",
       {},
       running_kernel()});
}

Cause in_host_memory(const BadAccess& access, std::uintptr_t host) {
  if (const auto variable = variable_on_host(pointer_to(host)))
    return in_variable(access, *variable);
  if (access.kind == BadAccess::Kind::jump) {
    return {kIllegalAddress, "calls a function through a pointer that the host made",
            "Take the address in device code, or keep it in a __device__ variable and fetch that "
            "with cudaMemcpyFromSymbol."};
  }
  if (access.kind != BadAccess::Kind::write && may_be_virtual_table(host)) {
    return {kIllegalAddress,
            "reads a table of the host's, as in a virtual call on an object that the host "
            "constructed",
            "Construct an object with virtual functions in a kernel, with `new`."};
  }
  return {kIllegalAddress, verb_of(access) + " host memory", kUseDeviceMemory};
}

}  // namespace

Cause stack_overflow() {
  return {kIllegalAddress, "overflows its stack",
          "Look for endless or deep recursion, or a large local array."};
}

Cause cause_in_kernel(const BadAccess& access) {
  if (access.kind == BadAccess::Kind::return_to) {
    return {kIllegalAddress, "has overwritten its stack, as an overrun of a local array does",
            kCheckTheIndex};
  }
  if (!access.address) {
    return {kIllegalAddress,
            "uses an address that is not the device's: a pointer to host memory, or a wild one",
            kUseDeviceMemory};
  }
  const std::uintptr_t real = *access.address, visible = real - device_offset;
  if (is_within(real, kMisalignedTrap, kMisalignedReach)) return misaligned(access);
  if (access.is_refused && is_readable(pointer_to(real))) return misaligned(access);
  if (access.stack_pointer - real <= kPage || !is_readable(pointer_to(access.stack_pointer)))
    return stack_overflow();
  if (is_within(real, access.stack_pointer, 16 * kHugePage))
    return {kIllegalAddress, verb_of(access) + " outside a local array", kCheckTheIndex};
  if (is_among_areas(real)) return among_areas(access, real);
  const auto variable = variable_on_device(pointer_to(real), kVariablePadding);
  if (variable && variable->name) {
    return {kIllegalAddress,
            verb_of(access) + " past the end of the variable " + quoted_name(*variable),
            kCheckTheIndex};
  }
  if (device_offset && is_readable(pointer_to(visible))) return in_host_memory(access, visible);
  if (is_within(visible, 0, kIndexRange) || is_within(real, 0, kIndexRange)) {
    return {kIllegalAddress,
            (access.kind == BadAccess::Kind::jump ? "calls" : verb_of(access)) +
                (access.kind == BadAccess::Kind::unknown ? "" : " through") + " a null pointer",
            "Check that the pointer is set, and that its cudaMalloc or malloc succeeded."};
  }
  return wild_pointer(access);
}

std::optional<Report> report_on_host(const BadAccess& access) {
  if (!device_offset || !access.address || access.is_refused) return {};
  const std::uintptr_t real = *access.address + device_offset;
  const std::string start = "host code " + verb_of(access);
  const auto of_device = [&](const std::string& what, const char* fix) {
    return Report{"host-reads-device-memory", "error",
                  start + " device memory" + what + "; the program crashes here, as with a GPU",
                  fix};
  };
  if (const auto variable = variable_on_device(pointer_to(real)); variable && variable->name) {
    return of_device(", in the variable " + quoted_name(*variable),
                     "Use cudaMemcpyToSymbol and cudaMemcpyFromSymbol, or declare it __managed__.");
  }
  constexpr char kCopyIt[] =
      "Copy with cudaMemcpy between this memory and a host array, or allocate it with "
      "cudaMallocManaged.";
  if (is_in_image(pointer_to(real)))
    return of_device(", where the device's functions and constants lie", kCopyIt);
  if (!is_among_areas(real)) return {};
  const auto area = area_near(real);
  if (!area) return of_device("", kCopyIt);
  if (area->host_has_it && area->is_freed) {
    return Report{"program-crashed", "error", start + " freed memory, once " + name_of(*area),
                  "Use pinned or managed memory only until it is freed, or the device is reset."};
  }
  if (area->host_has_it)
    return Report{"program-crashed", "error", start + " outside " + name_of(*area), kCheckTheIndex};
  // The C library's free and realloc start with the word before the block.
  if (!area->what && as_number(area->start) - real - 1 < 16) {
    return of_device(", just before " + name_of(*area),
                     "If this is free or delete, use cudaFree instead.");
  }
  return of_device((area->is_freed ? ", once " : ", in ") + name_of(*area), kCopyIt);
}

}  // namespace cuforge
