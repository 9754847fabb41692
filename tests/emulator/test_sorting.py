"""Sorting and merging, against Python's own stable sort and merge."""

import heapq

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.machine.memory import Access
from ascend_gui.emulator.machine.patterns import Span
from tests.emulator.rig import on_core, values

SCORES = np.random.default_rng(0).integers(-20, 20, 128).astype("f4")  # with many ties


def by_score(scores, start=0):
    return sorted(((score, start + at) for at, score in enumerate(scores.tolist())), key=lambda pair: -pair[0])


def pairs(tensor, count):
    raw = tensor.raw[: count * 8 // tensor.dtype.sizeof()]
    return list(zip(raw.reshape(count, -1)[:, 0].tolist(), raw.view("u4")[1::2].tolist(), strict=True))


def entries(rig, listed):
    return rig.local(np.array(listed, "f4,u4").view("f4"))


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_sort32_sorts_each_repeat_and_keeps_ties_in_order(dtype):
    def body(rig):
        dst = rig.blank(dtype, asc.get_sort_len(64, getattr(asc, dtype)))
        asc.sort32(dst, rig.local(SCORES, dtype), rig.local(np.arange(64, dtype="u4")), 2)
        assert Access(dst, Span(dst.size)).defined() is True
        return pairs(dst, 64)

    assert on_core(body)[0] == by_score(SCORES[:32]) + by_score(SCORES[32:64], 32)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize(("chip", "group"), [("A2", 32), ("950", 32), ("310P", 16)])
def test_concat_sort_and_extract_sort_a_whole_tensor(chip, group, dtype):
    def body(rig):
        size, index = asc.get_sort_len(128, getattr(asc, dtype)), rig.local(np.arange(70000, 70128, dtype="u4"))
        dst, first, second, scores = (rig.blank(dtype, size) for _ in range(4))
        asc.sort(dst, asc.concat(rig.local(SCORES, dtype), first, 8), index, second, 128 // group, True)
        asc.extract(scores, indexes := rig.blank("uint32", 128), dst, 128 // group)
        return list(zip(values(scores, 128).tolist(), values(indexes).tolist(), strict=True))

    assert on_core(body, chip)[0] == by_score(SCORES, 70000)


def test_a_merge_stops_where_a_list_runs_out():
    lists = [by_score(SCORES[start:stop], start) for start, stop in ((0, 20), (20, 24), (24, 60))]
    merged = list(heapq.merge(*lists, key=lambda pair: -pair[0]))
    cut = min(merged.index(each[-1]) for each in lists) + 1

    def body(rig, stops):
        tensors, dst, taken = [entries(rig, each) for each in lists], rig.blank("float32", 120), [0] * 4
        asc.mrg_sort(dst, asc.MrgSortSrcList(asc.float32, *tensors, dst), [20, 4, 36, 0], taken, 7, 1, stops)
        return pairs(dst, sum(counts := asc.get_mrg_sort_result())), list(counts), taken

    assert on_core(lambda rig: body(rig, False))[0][0] == merged
    counts = [len({*each} & {*merged[:cut]}) for each in (*lists, ())]
    assert on_core(lambda rig: body(rig, True))[0] == (merged[:cut], counts, counts)


def test_each_repeat_merges_the_next_four_lists():
    def body(rig):
        src = entries(rig, [pair for at in range(0, 128, 16) for pair in by_score(SCORES[at : at + 16], at)])
        lists, dst = asc.MrgSortSrcList(asc.float32, *(src[32 * at :] for at in range(4))), rig.blank("float32", 256)
        asc.mrg_sort(dst, lists, asc.MrgSort4Info([16] * 4, False, 15, 2))
        return pairs(dst, 128)

    merged, device = on_core(body)
    assert merged == by_score(SCORES[:64]) + by_score(SCORES[64:], 64)
    sources = device.trace[-1].sources(0, 2 * 64)
    assert [each.tolist() for each in sources] == [[128] * (at == merged[64][1] // 16 - 4) for at in range(4)]


def test_proposals_carry_their_other_fields():
    def body(rig):
        boxes, ranked, merged, labels = (rig.blank("float16", 256) for _ in range(4))
        asc.proposal_concat(boxes, rig.local(SCORES, "float16"), 2, 4)
        asc.proposal_concat(boxes, rig.local(np.arange(32, dtype="f2")), 2, 0)
        asc.rp_sort16(ranked, boxes, 2)
        asc.mrg_sort4(merged, asc.MrgSortSrcList(asc.half, ranked, ranked[128:]), asc.MrgSort4Info([16] * 4, False, 3))
        asc.proposal_extract(labels, merged, 2, 0)
        return values(labels, 32).tolist()

    assert on_core(body, "910")[0] == [at for _score, at in by_score(SCORES[:32])]


def test_one_unwritten_score_spoils_its_group():
    def body(rig):
        dst = rig.blank("float32", 128)
        asc.sort32(dst, rig.local(SCORES[:60], spare=4), rig.local(np.arange(64, dtype="u4")), 2)
        return Access(dst, Span(128)).defined().tolist()

    assert on_core(body)[0] == [True] * 64 + [False] * 64
