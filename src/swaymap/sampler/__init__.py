"""The Gibbs sampler: arrays in, arrays out."""
