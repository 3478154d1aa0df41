from flowscope import campaign, processes, task


@task
def add_one(x):
    return x + 1


@campaign(name="one", backends={"pool": processes(workers=1)})
async def one():
    return {"sum": await add_one(1)}
