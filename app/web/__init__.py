"""The local web app. Internal: its routes serve its own pages, and are no interface for other programs."""
