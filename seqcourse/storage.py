"""Model files: arrays in the safetensors format, with a JSON header and a checksum."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, Self, cast

import numpy as np
import xxhash
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from seqcourse.catalogue import NETWORKS
from seqcourse.errors import InputError
from seqcourse.files import replacing
from seqcourse.lm import LanguageModel
from seqcourse.text import Vocabulary

FORMAT_VERSION = 1
Arrays = dict[str, np.ndarray]
Settings = dict[str, Any]

# Each kind's class is imported on demand, so that a count model never loads torch.
LANGUAGE_MODELS = {
    "back-off": "seqcourse.ngram.table:BackoffModel",
    "church-gale": "seqcourse.ngram.church_gale:ChurchGale",
    **{network.kind: network.location for network in NETWORKS.values()},
}
TRANSLATORS = {
    "noisy-channel": "seqcourse.translation.channel:NoisyChannel",
    "recurrent-translator": "seqcourse.translation.recurrent:RecurrentTranslator",
    "transformer-translator": "seqcourse.translation.transformer:TransformerTranslator",
}
KINDS = LANGUAGE_MODELS | TRANSLATORS

# What a class may raise if a file's settings and arrays do not fit it.
MISFITS = (
    ArithmeticError,
    AttributeError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
)


class Stored(ABC):
    """What can be written to a model file. Its ``kind`` is a key of ``KINDS``."""

    kind: ClassVar[str]
    vocabulary: Vocabulary

    @abstractmethod
    def pack(self) -> tuple[Settings, Arrays]:
        """Everything but the vocabulary, as JSON values and arrays."""

    @classmethod
    @abstractmethod
    def unpack(cls, vocabulary: Vocabulary, settings: Settings, arrays: Arrays) -> Self:
        """The inverse of :meth:`pack`."""


class StoredModel(LanguageModel, Stored):
    """A language model that can be written to a file."""


def class_of(kind: str) -> type[Stored]:
    """The class that unpacks a kind of model."""
    return resolve_name(KINDS[kind])


def pack_tokens(vocabulary: Vocabulary) -> np.ndarray:
    """A vocabulary's tokens as an array of bytes."""
    lines = "\n".join(vocabulary.tokens)
    if lines.count("\n") >= len(vocabulary):
        raise InputError("a token with a line break in it cannot be saved")
    return np.frombuffer(lines.encode(), np.uint8)


def unpack_tokens(array: np.ndarray, tokenizer: str) -> Vocabulary:
    """The inverse of :func:`pack_tokens`."""
    return Vocabulary(tuple(array.tobytes().decode().split("\n")), tokenizer)


def check_array(array: np.ndarray, dtype: type[np.generic], length: int) -> None:
    """Refuse a stored vector of the wrong type or length."""
    if array.dtype != dtype or array.shape != (length,):
        raise ValueError(f"an array is not {length:,} values of {dtype.__name__}")


def check_keys(keys: np.ndarray, end: int) -> None:
    """Refuse stored keys that do not ascend from 0 or more to below ``end``."""
    check_array(keys, np.int64, keys.size)
    if keys.size and (keys[0] < 0 or keys[-1] >= end or (keys[1:] <= keys[:-1]).any()):
        raise ValueError("some keys are out of order or out of range")


def is_arpa_name(path: Path) -> bool:
    """Whether :func:`save` writes this path as ARPA."""
    return path.suffix.lower() == ".arpa"


def save(model: LanguageModel | Stored, path: str | Path) -> None:
    """Write a model, as ARPA if the name ends in ``.arpa``. No partial file is left."""
    path = Path(path)
    if not isinstance(model, Stored) or getattr(model, "kind", None) not in KINDS:
        raise InputError(f"a {type(model).__name__} model cannot be saved")
    with replacing(path) as draft:
        if is_arpa_name(path):
            from seqcourse.ngram.arpa import write_arpa

            write_arpa(model, draft)
            return
        try:
            _write(model, draft)
        except SafetensorError as error:
            raise OSError(f"cannot write {path}: {error}") from None


def load(path: str | Path) -> LanguageModel:
    """Read a language model from a model file or an ARPA file, whatever its name."""
    model = restore(path)
    if model.kind in TRANSLATORS:
        raise InputError(f"{path} is a translator, not a language model")
    return cast(LanguageModel, model)


def restore(path: str | Path) -> Stored:
    """Read whatever :func:`save` wrote: a language model or a translator."""
    path = Path(path)
    with path.open("rb") as file:
        opening = file.read(9)
    if opening[7:] != b"\0{":  # Safetensors: a 64-bit length, then a JSON object.
        from seqcourse.ngram.arpa import read_arpa

        return read_arpa(path)
    try:
        return _unpack(*_read(path))
    except InputError as error:
        raise InputError(f"{path} cannot be opened: {error}") from None
    except MISFITS as error:  # Its checksum is right, so another program wrote it.
        cause = repr(error)[:100]
        raise InputError(f"{path} is damaged: {cause}") from error


def _unpack(header: Settings, arrays: Arrays) -> Stored:
    if header["format"] > FORMAT_VERSION or header["kind"] not in KINDS:
        raise InputError("it was written by a newer seqcourse, so upgrade")
    vocabulary = unpack_tokens(arrays.pop("vocabulary"), header["tokenizer"])
    return class_of(header["kind"]).unpack(vocabulary, header["settings"], arrays)


def _write(model: Stored, path: Path) -> None:
    settings, arrays = model.pack()
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    arrays["vocabulary"] = pack_tokens(model.vocabulary)
    header = json.dumps(
        {
            "format": FORMAT_VERSION,
            "kind": model.kind,
            "tokenizer": model.vocabulary.tokenizer,
            "settings": settings,
        }
    )
    save_file(arrays, path, {"seqcourse": header, "xxh3": _checksum(header, arrays)})


def _read(path: Path) -> tuple[Settings, Arrays]:
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if "seqcourse" not in metadata:
                raise InputError("it is not a seqcourse model")
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except SafetensorError:
        raise InputError("it is damaged or cut short") from None
    if metadata.get("xxh3") != _checksum(metadata["seqcourse"], arrays):
        raise InputError("it is damaged, as its checksum does not match")
    return json.loads(metadata["seqcourse"]), arrays


def _checksum(header: str, arrays: Arrays) -> str:
    digest = xxhash.xxh3_64(header.encode())
    for name, array in sorted(arrays.items()):
        digest.update(json.dumps([name, array.dtype.name, array.shape]).encode())
        digest.update(array.data)
    return digest.hexdigest()
