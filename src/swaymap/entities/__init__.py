"""The entity tagger."""
