import gc
import pickle
import sys

gc.disable()  # The process is short.
job, args, kwargs = pickle.load(sys.stdin.buffer)
pickle.dump(job(*args, **kwargs), sys.stdout.buffer)
