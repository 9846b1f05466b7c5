"""Who acts next: features, rankers and baselines."""
