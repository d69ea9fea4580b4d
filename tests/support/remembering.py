"""The real models, run once for each text in a whole test run. Most tests grade the same few classes."""

import numpy as np

from nlp.engine import Engine
from nlp.running.cache import OutputCache, cache_key


def remembering_engine(models_dir, cache_dir, shared_dir):
    """The memory lies below the engine's own cache and stores, which work as ever. Processes share `shared_dir`."""
    engine = Engine(models_dir, cache_dir)
    engine._inference._networks = _Remembering(engine._inference._networks, OutputCache(shared_dir))
    return engine


class _Remembering:
    def __init__(self, networks, memory):
        self._networks = networks
        self._memory = memory

    def encoder(self):
        return lambda texts: self._outputs("encoder", self._networks.encoder, texts)

    def judge(self, model):
        return lambda pairs: self._outputs(model.name, lambda: self._networks.judge(model), pairs)

    def _outputs(self, name, load, items):
        keys = {item: cache_key(name, item) for item in items}
        known = self._memory.get_many(list(keys.values()))
        if missing := [item for item, key in keys.items() if key not in known]:
            rows = load()(missing).astype(np.float32)
            computed = {keys[item]: row.tobytes() for item, row in zip(missing, rows, strict=True)}
            self._memory.put_many(computed)
            known |= computed
        return np.array([np.frombuffer(known[keys[item]], np.float32) for item in items])
