"""The link between the one compiled search and any user's rules, whether those run as Python or as machine code."""
