from tests.abuse.monkey import rampage


def test_random_clicks_and_keys_meet_no_bug(qapp, tmp_path):
    """`python -m tests.abuse.monkey` goes on for longer, and takes the lessons in C++ too."""
    bugs, seen = rampage(tmp_path / "files", steps=250, seed=1, with_cpp=False)
    assert not bugs
    assert seen["StepsPane"] and seen["DataPane"] and seen["dialog"]
