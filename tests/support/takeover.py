import time
from concurrent.futures import ThreadPoolExecutor

from tests.support.waiting import until

EPOCH = "0" * 32


def kill_a_worker_that_holds(cluster, batch):
    """Nothing restarts it, or sends the batch again. Gives the seconds until it is stored."""
    link, redis = cluster.link(), cluster.redis()
    with ThreadPoolExecutor(1) as pool, cluster.trail_locked():
        pool.submit(link.send, EPOCH, batch)
        [holder] = until(lambda: redis.xpending("hookwatch:batches", "workers")["consumers"])
        cluster.kill(cluster.worker_named(holder["name"]))
        killed = time.monotonic()
    until(lambda: not redis.xlen("hookwatch:batches"))
    return time.monotonic() - killed
