// Some deduction guides of libcu++'s string_view are for the host alone, which clang refuses.
#pragma once

#include <cuda/std/detail/__config>

#pragma push_macro("_CCCL_HOST")
#undef _CCCL_HOST
#define _CCCL_HOST _CCCL_HOST_DEVICE
#include_next <cuda/std/string_view>
#pragma pop_macro("_CCCL_HOST")
