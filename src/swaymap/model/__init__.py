"""Fitting, the fitted Model, and its file."""
