from flowscope import campaign, command, file, task


@command
def copy(deck):
    return {
        "argv": ["sh", "-c", 'cp -R "$0" again; cp mine/a.draft 10.txt; touch 9.txt', deck],
        "files": {"mine": deck},
        "outputs": ["again", "*.txt"],
    }


@task
def read(folder):
    return (folder.path / "a.draft").read_text()


@campaign
async def folders():
    deck = file("deck")
    outputs = (await copy(deck)).outputs
    return {
        "deck": deck,
        "again": outputs["again"],
        "keys": list(outputs),
        "text": await read(outputs["again"]),
    }
