"""Random numbers that repeat from run to run. Set WIDECOL_SEED to explore others."""

import os
import random


def seeded(purpose):
    return random.Random(f"{os.environ.get('WIDECOL_SEED', '1')} {purpose}")
