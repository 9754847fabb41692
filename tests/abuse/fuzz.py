"""Coverage-guided fuzzing: `pip install atheris`, then `python -m tests.abuse.fuzz PARSER -max_total_time=180`.

It goes on after a finding, and prints the first input for each place that fails.
"""

import random
import sys
import traceback
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["ascend_gui"]):
    from tests.abuse.parsers import attempt, mutated, sound_inputs


def fuzz(name, options, folder):
    places = set()

    def try_one(data):
        try:
            attempt(name, data, folder)
        except Exception as error:
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "site-" not in frame.filename]
            if (place := (type(error), frames[-1].filename, frames[-1].lineno)) not in places:
                places.add(place)
                print("FINDING", data, "".join(traceback.format_exception(error, limit=-4)), sep="\n", flush=True)

    def mutate(data, most, seed):
        return mutated(data, random.Random(seed))[:most] if seed % 2 else atheris.Mutate(data, most)

    (corpus := folder / "corpus").mkdir()
    for number, data in enumerate(sound_inputs(name, folder)):
        (corpus / str(number)).write_bytes(data)
    warnings.simplefilter("error", RuntimeWarning)
    atheris.Setup(["fuzz", str(corpus), "-max_len=8000", "-timeout=10", *options], try_one, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        fuzz(sys.argv[1], sys.argv[2:], Path(scratch))
