"""Driving engines that speak UCI or UGI: their options, limits and clocks, and their part as players."""
