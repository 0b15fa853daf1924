"""Vectorises a region's loop over threads, for processors with masked loads and stores.

Each thread is a lane of a vector, and what is uniform stays a single number. lanes holds the state
that the others write through. branches turns control flow into masks, and arithmetic, memory and
serial each write one kind of instruction.
"""
