import importlib

from flowscope import task


@task(cache=True)
def lazily():
    return importlib.import_module("lazy").WORD
