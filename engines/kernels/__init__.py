"""Kernels: what a game implements, the weights that they read, and the compiler."""
