"""The CPU device: the lowering of CUDA C++ to this processor, and the runtime under it."""
