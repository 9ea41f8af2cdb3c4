"""The real settings, pointed at a throw-away folder whatever the environment says."""

import atexit
import os
import shutil
import tempfile

from tests.support import postgres

_folder = tempfile.mkdtemp(prefix="hookwatch-", dir="/tmp")  # Short, for Redis's socket.
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
for _name in list(os.environ):
    if _name.startswith(("DATABASE_URL", "REDIS_URL", "HOOKWATCH_")) and "_TEST_" not in _name:
        del os.environ[_name]
os.environ["HOOKWATCH_DATA_DIR"] = _folder
os.environ["REDIS_URL"] = f"unix://{_folder}/redis.sock"
if postgres.IS_CHOSEN:
    os.environ["DATABASE_URL"] = postgres.shared().url()

from dashboard.settings import *  # noqa: E402, F403
from dashboard.settings import DATABASES  # noqa: E402

if not postgres.IS_CHOSEN:
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every test client scans static/ when it starts.
SERVESTATIC_USE_FINDERS = SERVESTATIC_USE_STATIC_ROOT = False
