import json
import time
from concurrent.futures import ProcessPoolExecutor


def add_one(x):
    return x + 1


if __name__ == "__main__":
    with ProcessPoolExecutor(1) as pool:
        pool.submit(add_one, 0).result()
        start, last = time.perf_counter(), 0
        for _ in range(1000):
            last = pool.submit(add_one, last).result()
        ms = (time.perf_counter() - start) * 1000
    assert last == 1000
    print(json.dumps({"ms": ms}))
