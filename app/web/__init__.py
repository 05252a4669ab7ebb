"""The local web app. Its routes serve its own pages, and are not an interface for other programs."""
