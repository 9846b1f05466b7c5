"""Concept trees."""
