"""Workers that live in this process, and get and give only what has been through pickle."""

import pickle
from contextlib import nullcontext

from swaymap.model.cluster import texts, workers
from swaymap.model.cluster.part import Part
from swaymap.readers import sizes


class NearWorkers(workers.Workers):
    """`watch` is called with each method's name, and all that was sent for it and replied."""

    def __init__(self, shards, watch=lambda *_: None):
        self.shards, self.watch, self.methods = shards, watch, set()

    def open(self, count):
        self.addresses = self.parts = [Part(number, 1) for number in range(count)]

    def _call(self, method, messages):
        self.methods.add(method)
        calls = ((getattr(self.parts[shard], method), pickle.loads(sent)) for shard, sent in messages.items())
        replies = [pickle.dumps(call(*arguments)) for call, arguments in calls]
        self.watch(method, [*messages.values(), *replies])
        return list(map(pickle.loads, replies))


def use_near_workers(monkeypatch, shards, watch=lambda *_: None):
    near = NearWorkers(shards, watch)
    monkeypatch.setattr(workers, "connect", lambda *_: nullcontext(near))
    return near


def use_small_parts(monkeypatch, size):
    monkeypatch.setattr(sizes, "PART_BYTES", size)
    monkeypatch.setattr(texts, "BATCH_BYTES", size)
