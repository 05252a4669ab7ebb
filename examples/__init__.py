"""A working example of each way to tune your own game. `plytune init KIND DIR` copies one."""
