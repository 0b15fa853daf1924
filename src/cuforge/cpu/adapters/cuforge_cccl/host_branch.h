// Reads CUFORGE_REPLACED so that device code takes its host branches, which have no inline PTX.
#include <nv/target>

#pragma push_macro("_NV_TARGET_BOOL___NV_IS_HOST")
#pragma push_macro("_NV_TARGET_BOOL___NV_IS_DEVICE")
#undef _NV_TARGET_BOOL___NV_IS_HOST
#undef _NV_TARGET_BOOL___NV_IS_DEVICE
#define _NV_TARGET_BOOL___NV_IS_HOST 1
#define _NV_TARGET_BOOL___NV_IS_DEVICE 0
#ifdef __CUDA__
#pragma clang force_cuda_host_device begin
#include_next CUFORGE_REPLACED
#pragma clang force_cuda_host_device end
#else
#include_next CUFORGE_REPLACED
#endif
#pragma pop_macro("_NV_TARGET_BOOL___NV_IS_HOST")
#pragma pop_macro("_NV_TARGET_BOOL___NV_IS_DEVICE")
