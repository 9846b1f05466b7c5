"""Tokens and vocabulary."""
