"""The default model on Dask workers. The chain stays on the coordinator; only its `Shard` is spread out."""
