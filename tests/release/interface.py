"""Lists what a build offers. For a release: interface.py PROGRAM SOURCE_FOLDER > interface.json"""

import ast
import json
import re
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

LATE = "4@b2 1@a1 2@c2 2@a3"
JSON_COMMANDS = [
    "train smoke --out run --set iterations=3 --set checkpoints=1",
    "move run",
    f"solve --moves '{LATE}'",
    f"solve --all --moves '{LATE}'",
    "eval random --positions 50",
    f"eval random --prove --moves '{LATE}'",
    "eval run --checkpoints --positions 20 --games 4",
    "eval run random greedy --games 4",
    "design --game small.yaml",
    "design --game small.yaml --suggest --tries 8",
    "design --game small.yaml --all-sets --time-limit 0.2",
    "export run --format onnx --out bot.onnx",
    "export run --format c --out c",
    "bench env --seconds 0.01",
]
CALLS = ["position", "game", "load", "move", "hints", "review", "verdict"]


def paths_in(value, prefix=""):
    """Of every key, at any depth."""
    if isinstance(value, list):
        return {path for item in value for path in paths_in(item, prefix + "[]")}
    # Moves as keys are data.
    entries = (
        [(key, item) for key, item in value.items() if "@" not in key]
        if isinstance(value, dict)
        else []
    )
    return {
        path
        for key, item in entries
        for path in [f"{prefix}.{key}", *paths_in(item, f"{prefix}.{key}")]
    }


def of_program(program, folder):
    def run(command):
        return subprocess.check_output(
            ["bash", "-c", f'"$0" {command}', program], cwd=folder, text=True
        )

    offers = {}
    for command in re.findall(r"^  ([a-z]+)  ", run("--help"), re.MULTILINE):
        offers[f"flags of {command}"] = re.findall(
            r"^ {2,10}(--[a-z-]+)", run(f"{command} --help"), re.MULTILINE
        )
    (folder / "small.yaml").write_text("board: 3x2")
    for command in JSON_COMMANDS:
        offers[command] = paths_in(
            [json.loads(line) for line in run(f"{command} --json").splitlines()]
        )
    offers["config keys"] = re.findall(
        r"^ *(\w+):", (folder / "run/config.yaml").read_text(), re.MULTILINE
    )
    offers["metrics"] = paths_in(
        [*map(json.loads, (folder / "run/metrics.jsonl").read_text().splitlines())]
    )
    offers["run folder"] = [path.name for path in (folder / "run").iterdir()]
    offers["test vectors"] = paths_in(json.loads((folder / "bot.vectors.json").read_text()))
    return offers


def of_server(program):
    offers = {}
    with subprocess.Popen(
        [program, "serve", "--port", "0", "--time-limit", "60"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = re.search(r"http://\S+/", server.stdout.readline())[0]
            for call in CALLS:
                body = {"board": "3x3"} if call == "load" else {"game": "standard", "moves": LATE}
                opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                with opener.open(f"{address}api/{call}", json.dumps(body).encode()) as answer:
                    offers[f"/api/{call}"] = paths_in(json.load(answer))
        finally:
            server.terminate()
    return offers


def of_exports(folder):
    import onnx

    graph = onnx.load(folder / "bot.onnx").graph
    header = re.sub(r"/\*.*?\*/", "", (folder / "c/boxilies_bot.h").read_text(), flags=re.DOTALL)
    # A struct is whole, since a caller allocates it. An enum may grow.
    declared = r"typedef struct \w+ \{.*?\}|BOXILIES_API [\w *]+\([^()]*\);|BOXILIES_\w+ = [^,}]+"
    return {
        "ONNX": [onnx.helper.printable_value_info(each) for each in [*graph.input, *graph.output]],
        "C": [" ".join(text.split()) for text in re.findall(declared, header, re.DOTALL)],
    }


def of_function(name, function):
    """Each argument with its place, if it has one, and whether it may be left out."""
    given = function.args
    positional = [argument.arg for argument in given.posonlyargs + given.args]
    optional = positional[len(positional) - len(given.defaults) :]
    optional += [
        each.arg
        for each, default in zip(given.kwonlyargs, given.kw_defaults, strict=True)
        if default
    ]
    names = (
        positional + [argument.arg for argument in given.kwonlyargs] + ["**"] * bool(given.kwarg)
    )
    return [
        name,
        *(f"{name}({each})" for each in names),
        *(f"{name}({each}=)" for each in optional),
        *(f"{name}({place}: {each})" for place, each in enumerate(positional)),
    ]


def of_class(node, classes):
    fields = [part.target.id for part in node.body if isinstance(part, ast.AnnAssign)]
    if any(getattr(base, "id", "") == "NamedTuple" for base in node.bases):
        return [f"{node.name}{tuple(fields)}"]
    inherited = [
        node.name + offer.removeprefix(base.id)
        for base in node.bases
        if getattr(base, "id", "") in classes
        for offer in of_class(classes[base.id], classes)
    ]
    fields += [
        part.attr
        for part in ast.walk(node)
        if isinstance(part, ast.Attribute)
        and isinstance(part.ctx, ast.Store)
        and ast.unparse(part.value) == "self"
    ]
    offers = inherited + [f"{node.name}.{field}" for field in fields if not field.startswith("_")]
    for part in node.body:
        if isinstance(part, ast.FunctionDef) and not re.match("_(?!_init__)", part.name):
            offers += of_function(f"{node.name}.{part.name}", part)
    return offers


def of_package(source):
    package = source / "python/boxilies"
    listed = re.search(r"__all__ = (\[.*?\])", (package / "__init__.py").read_text(), re.DOTALL)
    offers = ast.literal_eval(listed[1])
    public = {*offers, "PettingZooEnv"}
    modules = {path: ast.parse(path.read_text()).body for path in package.glob("*.py*")}
    classes = {
        node.name: node
        for body in modules.values()
        for node in body
        if isinstance(node, ast.ClassDef)
    }
    for path, body in modules.items():
        for node in body:
            if getattr(node, "name", "") not in (
                {"Game", "State"} if path.suffix == ".pyi" else public
            ):
                continue
            offers += (
                of_class(node, classes)
                if isinstance(node, ast.ClassDef)
                else of_function(node.name, node)
            )
    return {
        "Python": offers,
        "presets": [f"{path.parent.name}/{path.stem}" for path in source.glob("configs/*/*.yaml")],
    }


def interface_of(program, source):
    with tempfile.TemporaryDirectory() as name:
        offers = of_program(program, Path(name)) | of_exports(Path(name))
    offers |= of_server(program) | of_package(source)
    return {key: sorted(set(items)) for key, items in offers.items()}


if __name__ == "__main__":
    lines = (
        f"{json.dumps(key)}: {json.dumps(items)}"
        for key, items in interface_of(*(Path(word).resolve() for word in sys.argv[1:])).items()
    )
    print("{\n" + ",\n".join(lines) + "\n}")
