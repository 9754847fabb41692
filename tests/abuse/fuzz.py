"""A long run of the fuzzer: `python -m tests.abuse.fuzz [--rounds N] [--seed N] [PARSER...]`.

It goes on after a finding, and prints each place that fails or is slow. Its input is kept in the folder `findings`.
"""

import argparse
import resource
import time
import traceback
import warnings
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from tests.abuse.mutations import damaged, stretched
from tests.abuse.parsers import PARSERS, TooSlow, parse
from tests.abuse.sound_inputs import sound_inputs

SECONDS, MEMORY, SIZE = 1.5, 2 << 30, 100_000  # for one input


def fuzz(name, rounds, random, folder):
    inputs, places = sound_inputs(name, folder), set()
    for number in range(rounds):
        sound, seed = random.choice(inputs), random.random()
        try:
            if number % 10:
                parse(name, data := damaged(sound, random), folder, SECONDS)
            else:  # four times the text may take eight times as long
                start = time.process_time()
                parse(name, data := stretched(sound, Random(seed), SIZE // 4), folder, SECONDS)
                allowed = max(8 * (time.process_time() - start), SECONDS / 2)
                parse(name, data := stretched(sound, Random(seed), SIZE), folder, allowed)
        except (Exception, TooSlow) as error:
            frames = traceback.extract_tb(error.__traceback__)
            frame = [each for each in frames if "ascend_gui" in each.filename or each is frames[2]][-1]
            if (place := f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}") not in places:
                places.add(place)
                (file := Path("findings", f"{name}-{number}")).parent.mkdir(exist_ok=True)
                file.write_bytes(data)
                print(f"{file}: {place}: {str(error)[:80]!a}", flush=True)


if __name__ == "__main__":
    options = argparse.ArgumentParser()
    options.add_argument("parsers", nargs="*", default=PARSERS)
    options.add_argument("--rounds", type=int, default=2000)
    options.add_argument("--seed", type=int, default=1)
    given = options.parse_args()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    warnings.simplefilter("error", RuntimeWarning)
    for parser in given.parsers:
        with TemporaryDirectory() as scratch:
            fuzz(parser, given.rounds, Random(given.seed), Path(scratch))
