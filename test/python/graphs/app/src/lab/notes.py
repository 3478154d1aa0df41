from pathlib import Path


def note(*words):
    with (Path(__file__).parents[3] / "log").open("a") as log:
        print(*words, file=log)
