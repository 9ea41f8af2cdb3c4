import gc
import pickle
import signal
import sys

from dashboard.policies.rules.sandbox import give_up

gc.disable()  # The process is short.
signal.signal(signal.SIGPROF, give_up)
job, args, kwargs = pickle.load(sys.stdin.buffer)
pickle.dump(job(*args, **kwargs), sys.stdout.buffer)
