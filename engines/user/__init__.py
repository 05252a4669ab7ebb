"""What all games of users share: their files and code, and games in kernels or in a program of their own."""
