import os
import subprocess
import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="asks GNU's OpenMP")
def test_torchs_idle_threads_spin_only_briefly():
    environment = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    started = subprocess.run(
        [sys.executable, "-c", "import hf_bantu, torch"],
        env={**environment, "OMP_DISPLAY_ENV": "verbose"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "GOMP_SPINCOUNT = '1000'" in started.stderr
