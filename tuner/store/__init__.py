"""What a job keeps on disk: its folder, its SQLite store, and the ways to read that."""
