"""A user's rules in C, C++ or Rust, as a shared library."""
