"""Queries on a fit: direct influence, propagation, ranking, evidence, lift and seeds."""
