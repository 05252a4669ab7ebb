"""A working example of each way to tune your own game. Internal as a module: `plytune init KIND DIR` copies one."""
