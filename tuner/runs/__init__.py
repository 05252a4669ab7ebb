"""A run: its folder and store, and starting, playing, repeating and foretelling one."""
