"""Measures what a change is worth, by games at equal modelled cycles or equal nodes."""
