"""The code that runs when an exported model is loaded. It is copied into the model's file."""

import io
import pickle
import re
import sys
from types import ModuleType
from typing import Any


def unpack(package: str, sources: dict[str, str], payload: bytes) -> Any:
    """Set up modules of xglkit under another package's name, and unpickle with those."""

    def moved(text: str) -> str:
        return re.sub(r"^(from )?xglkit(?=\.)", rf"\1{package}", text, flags=re.MULTILINE)

    for original, source in sources.items():
        if (name := moved(original)) not in sys.modules:
            for each in (package, name.rpartition(".")[0], name):
                sys.modules.setdefault(each, ModuleType(each))
            exec(compile(moved(source), name, "exec"), vars(sys.modules[name]))

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            return super().find_class(moved(module), name)

    return Unpickler(io.BytesIO(payload)).load()
