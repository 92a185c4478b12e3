"""The product's settings, on a throwaway data directory."""

import atexit
import os
import shutil
import tempfile

os.environ["REVISOR_HOME"] = tempfile.mkdtemp(prefix="revisor-tests-")
atexit.register(shutil.rmtree, os.environ["REVISOR_HOME"], ignore_errors=True)
for name in ("REDIS_URL", "DATABASE_URL", "REVISOR_EMBEDDING_MODEL", "REVISOR_LLM_MODEL"):
    os.environ.pop(name, None)

from config.settings import *  # noqa: E402, F403
from config.settings import DATABASES, REVISOR_HOME  # noqa: E402

# A file, because threads must share it and wait for each other's locks.
DATABASES["default"]["TEST"] = {"NAME": str(REVISOR_HOME / "test.sqlite3")}
ALLOWED_HOSTS = ["testserver", "127.0.0.1", "localhost"]
