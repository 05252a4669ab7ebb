"""The games of OpenSpiel."""
