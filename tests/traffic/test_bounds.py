import os
import subprocess
import sys
from pathlib import Path


def test_no_text_address_or_time_makes_a_kernel_read_out_of_bounds(tmp_path):
    checking = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_OPT": "1"}
    done = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", Path(__file__).with_name("bounds.py")],
        env=os.environ | checking,
        capture_output=True,
        text=True,
    )
    assert done.stdout == "campaign feedback flood model\n", done.stderr
