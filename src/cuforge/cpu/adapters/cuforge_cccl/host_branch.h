// Reads CUFORGE_REPLACED so that device code takes its host branches, which have no inline PTX.
#pragma push_macro("CUFORGE_REPLACED")
#include <cuda/std/limits>
#include <nv/target>
#pragma pop_macro("CUFORGE_REPLACED")

#ifdef __CUDA__

#pragma push_macro("_CCCL_HOST_COMPILATION")
#pragma push_macro("_NV_TARGET_BOOL___NV_IS_HOST")
#pragma push_macro("_NV_TARGET_BOOL___NV_IS_DEVICE")
#undef _CCCL_HOST_COMPILATION
#undef _NV_TARGET_BOOL___NV_IS_HOST
#undef _NV_TARGET_BOOL___NV_IS_DEVICE
#define _CCCL_HOST_COMPILATION() 1
#define _NV_TARGET_BOOL___NV_IS_HOST 1
#define _NV_TARGET_BOOL___NV_IS_DEVICE 0
#pragma clang force_cuda_host_device begin
#include_next CUFORGE_REPLACED
#pragma clang force_cuda_host_device end
#pragma pop_macro("_CCCL_HOST_COMPILATION")
#pragma pop_macro("_NV_TARGET_BOOL___NV_IS_HOST")
#pragma pop_macro("_NV_TARGET_BOOL___NV_IS_DEVICE")

#else
#include_next CUFORGE_REPLACED
#endif
