"""Splits a kernel into regions, each of which runs as a loop over the threads of a block.

A region ends wherever threads must wait for each other: at a barrier, a shuffle, a lock-step
access. Each thread leaves a region for the head of another, and the earliest head that any thread
waits at runs next. That brings threads together again as a GPU does.

cuts decides where regions end, from what variation and indices find. storage plans what passes
between them, regions and blocks write the code, and runtime/src/split.h runs it.
"""
