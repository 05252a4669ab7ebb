"""Internal. Each command as one function, which returns its result. `plytune` exports the public ones.

A `config` or `game` is a TOML file, a bundled config's name, or a config as nested dicts. `settings` changes single
keys, as in {"search.depth": 6}. A player is named as on the command line, or is a result that has a folder. A mistake
raises InputError before anything is written.
"""
