"""The bundled configs. Internal as a module: commands take them by name."""
