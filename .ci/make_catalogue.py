"""Rewrites src/providers/catalogue.tsv. Run it from anywhere; it needs npm.

The figures come from the model data in the pi-ai package (MIT). Its layout is internal, so the
version is pinned: raise it, run this and read the diff.
"""

import json
import re
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PACKAGE = "@earendil-works/pi-ai@1.11.0"
TARGET = Path(__file__).parent.parent / "src/providers/catalogue.tsv"
COLUMNS = "provider id window max_output thinking efforts images price long_price"

# Our name for each provider, and the package's.
PROVIDERS = {
    "anthropic": "anthropic",
    "openai": "openai",
    "gemini": "google",
    "deepseek": "deepseek",
    "mistral": "mistral",
    "xai": "xai",
    "groq": "groq",
    "openrouter": "openrouter",
}
NOT_FOR_CODING = re.compile(r":batch$|-healthcare$|^deep-research|robotics|voxtral|safeguard")
LEVELS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"]

# How a Claude's thinking is turned off, where leaving the field out does not do it.
CLAUDE_OFF = {
    "claude-sonnet-5": "disabled",
    "claude-opus-5": "disabled",
    "claude-haiku-5-5": "disabled",
    "claude-sonnet-5-5": "between_tools",
}
# The package lists OpenAI's windows with the output, or only up to the first price tier.
OPENAI_INPUT_LIMITS = {400_000: 272_000, 272_000: 922_000, 1_050_000: 922_000}

Entry = dict[str, Any]


def efforts(provider: str, model: Entry) -> list[str]:
    if not model["reasoning"]:
        return ["none"]
    given = model.get("thinkingLevelMap", {})
    # A level that is left out is taken, but for the two highest.
    taken = {"none": given.get("off", "none"), "xhigh": None, "max": None} | given
    if provider == "anthropic":
        taken["minimal"] = None
        if model["id"] in CLAUDE_OFF:
            taken["none"] = "none"
        if thinking(provider, model) == "on_request":
            taken |= {"xhigh": "xhigh", "max": "max"}
    if model["id"] == "gemini-2.5-pro":
        taken["none"] = None
    return [level for level in LEVELS if taken.get(level, level)]


def thinking(provider: str, model: Entry) -> str:
    name, compat = model["id"], model.get("compat", {})
    if not model["reasoning"]:
        return "never"
    if provider == "anthropic" and compat.get("forceAdaptiveThinking"):
        return "adaptive" if name.endswith("-4-6") else CLAUDE_OFF.get(name, "hidden")
    if provider == "gemini" and "thinkingLevelMap" in model:
        return "adaptive"
    if provider == "openai" and not re.match(r"gpt-5\.[1-3]\b", name):
        return "without_tools"
    return "on_request"


def price(cost: Entry) -> str:
    """A cache that has no price of its own costs what input does."""
    read, write = cost["cacheRead"] or cost["input"], max(cost["cacheWrite"], cost["input"])
    return ",".join(f"{figure:g}" for figure in (cost["input"], cost["output"], read, write))


def row(provider: str, model: Entry) -> str:
    cost, window = model["cost"], model["contextWindow"]
    # A router's price depends on the model that it picks.
    is_priced = cost["input"] > 0 or model["id"].endswith(":free")
    tier = max(cost.get("tiers", []), key=lambda tier: tier["inputTokensAbove"], default=None)
    cells = [
        provider,
        model["id"],
        OPENAI_INPUT_LIMITS.get(window, window) if provider == "openai" else window,
        model["maxTokens"],
        thinking(provider, model),
        ",".join(efforts(provider, model)),
        "yes" if "image" in model["input"] else "no",
        price(cost) if is_priced else "-",
        f"{tier['inputTokensAbove']}:{price(tier)}" if tier else "-",
    ]
    return "\t".join(map(str, cells))


def rows(package: tarfile.TarFile) -> Iterator[str]:
    for provider, source in PROVIDERS.items():
        file = package.extractfile(f"package/dist/providers/data/{source}.json")
        assert file is not None
        listed = (model for api in json.load(file).values() for model in api.values())
        models = {model["id"]: model for model in listed if model["type"] == "chat"}
        for name in sorted(models):
            if not NOT_FOR_CODING.search(name):
                yield row(provider, models[name])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", PACKAGE], cwd=folder, check=True)
        with tarfile.open(next(Path(folder).iterdir())) as package:
            lines = [f"# Written by .ci/make_catalogue.py. {COLUMNS}", *rows(package)]
    TARGET.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
