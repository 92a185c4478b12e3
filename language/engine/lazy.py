"""Loading a shipped adapter on first use, once for the process."""

import threading
from typing import TYPE_CHECKING

from language.engine import hub

if TYPE_CHECKING:
    from language.engine.adapters import AdaptedModel

_models: dict[str, "AdaptedModel"] = {}
_lock = threading.Lock()


def adapted_model(name: str) -> "AdaptedModel":
    if name not in _models:
        with _lock:
            if name not in _models:
                from language.engine.adapters import AdaptedModel

                _models[name] = AdaptedModel(hub.WEIGHTS / f"{name}.safetensors")
    return _models[name]
