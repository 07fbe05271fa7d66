"""Runs one benchmark. Each is a module here with `measure(quick) -> dict`; speeds are ratios from that one run."""

import argparse
import importlib
import json

NAMES = (
    "board",
    "command",
    "crowd",
    "defaults",
    "evaluating",
    "explaining",
    "first_card",
    "first_screens",
    "handles",
    "honesty",
    "live_class",
    "map",
    "minimums",
    "quality",
    "reading",
    "sitting",
    "steps",
    "surface",
    "tables",
    "triage",
    "tuning",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("name", choices=NAMES)
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--quick", action="store_true", help="a short run that only shows that the benchmark works")
    arguments = parser.parse_args()
    figures = importlib.import_module(f"benchmarks.{arguments.name}").measure(arguments.quick)
    print(json.dumps(figures, indent=2) if arguments.json else "\n".join(_lines(figures)))


def _lines(figures: dict[str, object], indent: str = "") -> list[str]:
    lines = []
    for name, value in figures.items():
        if isinstance(value, list) and all(isinstance(row, dict) and "name" in row for row in value):
            value = {row["name"]: {key: row[key] for key in row if key != "name"} for row in value}
        if isinstance(value, dict):
            lines += [f"{indent}{name}", *_lines(value, indent + "  ")]
        else:
            lines.append(f"{indent + name:40}{f'{value:.4g}' if isinstance(value, float) else value}")
    return lines


if __name__ == "__main__":
    main()
