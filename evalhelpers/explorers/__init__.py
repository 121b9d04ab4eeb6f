"""Figures with controls. One declaration serves the notebook, its saved picture and the site."""
