"""Splits, measures and baselines."""
