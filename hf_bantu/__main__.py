import sys

from hf_bantu.cli import main

sys.exit(main())
