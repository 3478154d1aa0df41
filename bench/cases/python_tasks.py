def add_one(x):
    return x + 1


def echo(value):
    return value
