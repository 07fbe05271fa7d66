"""Writes and opens experiments as links and files. Both hold the same JSON, and opening checks every value in it.

Every setting is written out, so that a later change of a default cannot alter a stored experiment.
"""

import base64
import binascii
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..data.reading.limits import MAX_BYTES
from ..data.sources import File, Files, source_name
from ..errors import InputError
from ..models.members import split_members
from ..models.spec import ModelSpec
from ..parameters import parse_spec, spell
from .old_openings import with_old_openings
from .runs import MOST_MARKED, MOST_PINS, Marked, Pin, Run
from .settings import DEFAULT_MODELS, MOST_MODELS, Experiment

FORMAT, VERSION = "boundarylab-experiment", 3
LONGEST_LINK = 32_000  # characters
MOST_LINK_BYTES = 500_000  # once it is unpacked


class _Checked(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=10_000)
    experiment: Experiment


class _CheckedRuns(BaseModel):
    model_config = _Checked.model_config
    runs: tuple[Marked, ...] = Field(max_length=4 * MOST_MARKED)
    pins: tuple[Pin, ...] = Field(max_length=4 * MOST_PINS)


@dataclass(frozen=True, eq=False)
class Saved:
    """All that an experiment file holds."""

    experiment: Experiment
    files: dict[str, File]
    marked: tuple[Marked, ...]
    pins: tuple[Pin, ...]


def _in_full(spec: ModelSpec) -> str:
    """A model's spec with every setting written out, its defaults too."""
    members = {"members": tuple(f"({member.in_full})" for member in spec.members)} if spec.members else {}
    return f"{spec.name}:" + ",".join(f"{name}={spell(v)}" for name, v in (dict(spec.settings) | members).items())


def to_plain(experiment: Experiment) -> dict[str, Any]:
    """An experiment as JSON's own types, in format `VERSION`, as links, files and projects hold it."""
    models = [vars(entry) | {"spec": _in_full(entry.spec)} for entry in experiment.models]
    return asdict(experiment) | {"models": models}


def _experiment(plain: Any, version: int, what: str) -> Experiment:
    """Migrates and checks a stored experiment of this format. `what` names the document in any InputError."""
    if not isinstance(plain, dict):
        raise _damaged(what)
    try:
        json.dumps(plain, ensure_ascii=False).encode()  # JSON can spell half a character, which no page can show
        if len(plain.get("models", ())) > MOST_MODELS:
            raise InputError(f"It has more than the {MOST_MODELS} models that a board holds.")
        if version == 1:
            plain = _from_version_1(plain)
        if version <= 2:
            plain = _from_version_2(with_old_openings(plain))
        if "models" in plain:
            plain = plain | {"models": [model | {"spec": ModelSpec.parse(model["spec"])} for model in plain["models"]]}
        return _Checked(experiment=plain).experiment
    except InputError as error:
        raise InputError(f"This {what} cannot be opened. {error}") from None
    except ValidationError as error:
        raise InputError(f"This {what} cannot be opened. {_reason(error)}") from None
    except (TypeError, KeyError, AttributeError, UnicodeError, RecursionError):
        raise _damaged(what) from None


def _from_version_1(plain: dict[str, Any]) -> dict[str, Any]:
    """Writes out the settings that keep format 1's rows, columns, labels, split and raw scores.

    Where such an experiment named no view, it meant the slice.
    """

    def migrated(holder: dict[str, Any], key: str) -> dict[str, Any]:
        if not (source := holder.get(key)) or "digest" not in source:
            return holder
        return holder | {key: source | {"reading": source.get("reading", {}) | {"rules": 1}}}

    view, split = {"kind": "all"} | plain.get("view", {}), migrated(plain.get("split", {}), "test_file")
    split = {"duplicates_together": False} | split | {"checked": False}
    plain = migrated(plain, "source") | {"view": view, "split": split, "sizing": "fixed"}
    if "models" in plain:
        plain["models"] = [model | {"spec": _calibrated_as_named(model["spec"])} for model in plain["models"]]
    return plain | {"task": plain.get("task", {}) | {"pool_levels": True}}


def _from_version_2(plain: dict[str, Any]) -> dict[str, Any]:
    """Writes out the settings that give an experiment of format 2 the results that it had."""

    def migrated(holder: dict[str, Any]) -> dict[str, Any]:
        task, split = holder.get("task", {}), holder.get("split", {})
        return holder | {
            "task": task | {"by_rarity": True, "rare_levels_apart": True, "rules": 2, "steps": []},
            "split": {"mode": "holdout"} | split | {"seed_seals": not split.get("checked", True)},
        }

    plain = {"sizing": "quick"} | plain | {"offered": [], "chosen": _chosen_or_first(plain)}
    if (decision := plain.get("decision", {})).get("miss_column") or decision.get("gain_column"):
        plain["decision"] = decision | {"one_threshold": True}
    if decision.get("rule") in ("precision", "recall"):
        plain["decision"] = plain["decision"] | {"confidence": 0.0}
    if _may_hold_text(plain.get("source", {})):
        usual = [{"slot": entry.slot, "title": entry.title, "spec": entry.spec.name} for entry in DEFAULT_MODELS]
        plain["models"] = [model | {"spec": _counting_words(model["spec"])} for model in plain.get("models", usual)]
    if "models" in plain:
        specs = ((model, _as_once_fitted(ModelSpec.parse(model["spec"]))) for model in plain["models"])
        plain["models"] = [model | {"spec": _in_full(spec)} for model, spec in specs]
    return migrated(plain) | {"uses": [migrated(use) for use in plain.get("uses", ())]}


def _may_hold_text(source: dict[str, Any]) -> bool:
    return "digest" in source or source.get("name") == "spam"


def _counting_words(text: str) -> str:
    """A model's spec with the text features of formats 1 and 2, in which every model counted words."""
    spec = ModelSpec.parse(text)
    counting = {"text": "counts"}
    return _in_full(spec.with_members(lambda each: each.changed(counting)) if spec.members else spec.changed(counting))


def _as_once_fitted(spec: ModelSpec) -> ModelSpec:
    """A model with the values by which formats 1 and 2 fitted it, for the settings in force that they lacked."""
    former, settings = spec.classifier.former, dict(spec.settings)
    changes = {p.name: former[p.name] for p in spec.classifier.parameters if p.name in former and p.applies(settings)}
    return spec.changed(changes) if changes else spec.with_members(_as_once_fitted)


def _chosen_or_first(plain: dict[str, Any]) -> Any:
    """The slot that formats 1 and 2 decided on. With no model chosen, that was the first on the board."""
    task, chosen = plain.get("task", {}), plain.get("chosen")
    slots = [model["slot"] for model in plain.get("models", [{"slot": 0}])]
    if chosen is not None and (chosen in slots or task.get("scores") or "models" not in plain):
        return chosen
    if not task.get("scores"):
        return next(iter(slots), None)
    # Columns of scores take the first slots where they stand alone, and the last where models may challenge them.
    return next(iter(slots), MOST_MODELS - 1) if task.get("challengers") else 0


def _calibrated_as_named(text: str) -> str:
    """A model's spec with its calibration written out. Format 1 calibrated only support vector machines unasked."""
    name, settings = parse_spec(text)
    named = {key.strip().lower(): value for key, value in settings.items()}
    settings = {"calibration": "sigmoid" if name.endswith("svm") else "none"} | named
    if members := settings.get("members"):
        settings["members"] = "+".join(f"({_calibrated_as_named(member)})" for member in split_members(members))
    return f"{name}:" + ",".join(f"{key}={value}" for key, value in settings.items())


def _reason(error: ValidationError) -> str:
    """Says, for a user, which value of a stored experiment failed its check."""
    # A source is tried as every kind of source. Only the faults of the kind that it claims to be are of interest.
    other_kinds = {fault["loc"][:3] for fault in error.errors() if fault["loc"][1::2] == ("source", "kind")}
    place: object = "source"
    if faults := [fault for fault in error.errors() if fault["loc"][:3] not in other_kinds]:
        if faults[0]["type"] == "value_error":
            return str(faults[0]["ctx"]["error"])
        place = next(part for part in reversed(faults[0]["loc"]) if str(part).isidentifier() and str(part).islower())
    return f"Its '{place}' is not valid. Ask for a new copy."


def _damaged(what: str) -> InputError:
    return InputError(f"This {what} is damaged or incomplete, so it cannot be opened. Ask for a new copy.")


def _checked_version(version: object, what: str) -> int:
    if not isinstance(version, int) or version < 1:
        raise _damaged(what)
    if version > VERSION:
        raise InputError(f"This {what} is from a newer Boundary Lab (format {version}). Upgrade to open it.")
    return version


def _inflate(packed: bytes, most: int, what: str) -> bytes:
    """Unpacks compressed bytes. Raises InputError if they are cut short, or unpack to more than `most`."""
    inflater = zlib.decompressobj()
    data = inflater.decompress(packed, most + 1)
    if len(data) > most:
        raise InputError(f"This {what} unpacks to more than the limit of {most:,} bytes, so it was not opened.")
    if not inflater.eof:
        raise _damaged(what)
    return data


def from_plain(plain: object, version: object, what: str) -> Experiment:
    """Opens what `to_plain` gave in this or an earlier format. `what` names the document in any InputError."""
    return _experiment(plain, _checked_version(version, what), what)


def to_link(experiment: Experiment) -> str:
    """Packs an experiment into the value of a link's `e` parameter. It names any file, and holds none of its rows.

    The report's title and notes stay behind, since a link stands in the address bar, and is passed on unread.
    """
    experiment = replace(experiment, write_up=experiment.write_up.without_words)
    text = json.dumps(to_plain(experiment), separators=(",", ":"), default=float)
    link = f"{VERSION}.{base64.urlsafe_b64encode(zlib.compress(text.encode(), 9)).decode().rstrip('=')}"
    if len(link) > LONGEST_LINK or len(text) > MOST_LINK_BYTES:
        raise InputError("This experiment is too large for a link. Save it as a file instead.")
    return link


def from_link(link: str) -> Experiment:
    """Opens the experiment that `to_link` packed. Raises InputError if the link is damaged, too long or too new."""
    if len(link) > LONGEST_LINK:
        raise InputError(f"This link is longer than the limit of {LONGEST_LINK:,} characters, so it was not opened.")
    head, _, packed = link.strip().partition(".")
    version = _checked_version(int(head) if head.isascii() and head.isdigit() and len(head) < 9 else None, "link")
    try:
        plain = json.loads(_inflate(base64.urlsafe_b64decode(packed + "=="), MOST_LINK_BYTES, "link"))
    except InputError:
        raise
    except (ValueError, zlib.error, RecursionError):
        raise _damaged("link") from None
    return _experiment(plain, version, "link")


def to_file(experiment: Experiment, files: Files, marked: Sequence[Marked] = (), pins: Sequence[Pin] = ()) -> bytes:
    """Writes an experiment file, with the data. A run or a pin on other data only names its file, as a link does."""
    held = (files.get(digest) for digest in _digests(experiment, pins))
    data = {
        file.digest: {"name": file.name, "zlib_base64": base64.b64encode(zlib.compress(file.data, 3)).decode()}
        for file in held
        if isinstance(file, File)
    }
    document = {"format": FORMAT, "version": VERSION, "experiment": to_plain(experiment), "files": data}
    document["runs"] = [asdict(each) | {"run": _with_plain_experiment(each.run)} for each in marked]
    document["pins"] = [_with_plain_experiment(pin) for pin in pins]
    return json.dumps(document, indent=1, default=float).encode()


def _with_plain_experiment(holder: Run | Pin) -> dict[str, Any]:
    return asdict(holder) | {"experiment": to_plain(holder.experiment)}


def _digests(experiment: Experiment, pins: Sequence[Pin]) -> list[str]:
    """The digests of the experiment's files, and of any other test file that a pin on its data was scored on."""
    pinned = [pin.experiment for pin in pins if source_name(pin.experiment.source) == source_name(experiment.source)]
    return list(dict.fromkeys(upload.digest for each in (experiment, *pinned) for upload in each.uploads))


def from_file(data: bytes) -> tuple[Experiment, dict[str, File]]:
    """Opens an experiment file for just its experiment and its data files, by digest."""
    saved = read_file(data)
    return saved.experiment, saved.files


def read_file(data: bytes) -> Saved:
    """Opens all that an experiment file holds. Raises InputError if it is damaged, too new or no such file."""
    what = "experiment file"
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        if FORMAT.encode() in data[:200]:
            raise _damaged(what) from None
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("This is not a Boundary Lab experiment file. A table of data is opened on the Data page.")
    version = _checked_version(document.get("version"), what)
    experiment, kept = _experiment(document.get("experiment"), version, what), _runs(document, version, what)
    held = document.get("files")
    files = {upload.digest: _file(held, upload.digest, what) for upload in experiment.uploads}
    for digest in _digests(experiment, kept.pins):
        if digest not in files and isinstance(held, dict) and digest in held:
            files[digest] = _file(held, digest, what)
    return Saved(experiment, files, kept.runs, kept.pins)


def _runs(document: dict[str, Any], version: int, what: str) -> _CheckedRuns:
    """Opens and checks the marked runs and the pins of an experiment file."""

    def opened(holder: dict[str, Any]) -> dict[str, Any]:
        return holder | {"experiment": _experiment(holder["experiment"], version, what)}

    try:
        runs, pins = document.get("runs", []), document.get("pins", [])
        json.dumps([runs, pins], ensure_ascii=False).encode()
        runs = [each | {"run": opened(each["run"])} for each in runs]
        return _CheckedRuns.model_validate({"runs": runs, "pins": [*map(opened, pins)]})
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, RecursionError):
        raise _damaged(what) from None


def _file(stored: Mapping[str, Any] | None, digest: str, what: str) -> File:
    """Unpacks one of an experiment file's data files, and checks it against its digest."""
    try:
        entry = (stored or {})[digest]
        file = File(str(entry["name"]), _inflate(base64.b64decode(entry["zlib_base64"]), MAX_BYTES, what))
    except InputError:
        raise
    except (TypeError, KeyError, ValueError, binascii.Error, zlib.error):
        raise _damaged(what) from None
    if file.digest != digest:
        raise _damaged(what)
    return file
