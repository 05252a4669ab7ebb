"""An agent that answers with a pit that no board has."""

import sys

for _ in sys.stdin:
    print(99, flush=True)
