// Tells libcu++ that there is no toolkit, or it would go on to use the driver API.
#pragma once

#include_next <cuda/std/__cccl/cuda_toolkit.h>
#include <cuda_runtime.h>

#undef _CCCL_HAS_CTK
#define _CCCL_HAS_CTK() 0
#undef _CCCL_CTK
#define _CCCL_CTK() _CCCL_VERSION_INVALID()
