"""Chess: its rules from python-chess, UCI engines, and a user's terms for it."""
