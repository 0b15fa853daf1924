def split_kernels(program):
    pass
