"""The C++ that is generated from the table of instructions."""

import re
from itertools import takewhile

import numpy as np

from ascend_gui.cpp.declarations import _type
from ascend_gui.emulator.catalog import all_instructions
from tests.cpp.kernels import write_body

X = np.random.default_rng(0).permutation(256).astype("f4")


# What stands for the arguments whose type the call deduces.
CONFIG = """static constexpr struct : QuantizeConfig, TransDataConfig {} config{};
static constexpr QuantizePolicy policy{};
using Five = Layout<Shape<int, int, int, int, int>, Stride<>>;
"""
TYPES = {
    "TransDataParams<half,half>": "TransDataParams<Five, Five>",
    "ascend_gui::Words<2>": "PhiloxKey",
    "ascend_gui::Words<4>": "PhiloxCounter",
}
TEMPLATE_ARGUMENTS = {"P": "Pattern::Reduce::AR", "const auto&": "config"}


def call_of(name, overload):
    """A call with a variable of the declared type for each argument. Every free dtype is half."""
    variables = []
    for at, parameter in enumerate(each for each in overload.parameters if not each.is_derived):
        kind, is_array, _size = re.sub(
            r"\b[A-Z]\b", "half", parameter.type.rstrip("&").replace("config.format", "").replace("_dim", "1")
        ).partition("[")
        kind = TYPES.get(kind, kind)
        variables.append(f"{_type(kind.replace('Tensor<', 'Local<'))} a{at}{'[16]' * bool(is_array)}{{}};")
    given = [
        TEMPLATE_ARGUMENTS.get(each.type, "half" if len(each.type) == 1 else f"{_type(each.type)}(1)")
        for each in takewhile(lambda each: not each.default, overload.template)
    ]
    if given[:1] == ["config"]:  # the rest is deduced
        given = given[:1]
    if any(each.name == "_policy" for each in overload.template):
        given += [*["false"] * any(each.name == "_reuse" for each in overload.template), "config", "policy"]
    arguments = ", ".join(f"a{at}" for at in range(len(variables)))
    return f"{{ {' '.join(variables)} {name}{f'<{chr(44).join(given)}>' * bool(given)}({arguments}); }}"


def passes(cli, folder, body, golden, *options):
    result = cli("run", write_body(folder, body, X, golden), "--kernel", "kernel.cpp", *options)
    assert result.status == 0, result.err


def test_every_overload_compiles_and_is_not_ambiguous(cli, tmp_path):
    calls = [
        call_of(name, overload)
        for instruction in all_instructions()
        if not instruction.owner
        for overload in instruction.cpp_overloads
        for name in instruction.cpp_names
    ]
    assert len(calls) > 300
    passes(
        cli,
        tmp_path,
        CONFIG + "zp[0] = 1; if (xp[0] < 0) {\n" + "\n".join(calls) + "\n}",
        np.ones(1, "f4"),
        "--chip-version",
        "950",
    )


def test_a_kernel_for_an_older_chip_may_use_a_name_of_the_950s_library(cli, tmp_path):
    body = "zp[0] = own::IsInf::value; using namespace own; IsInf unambiguous;"
    config = write_body(tmp_path, body, X, np.ones(1, "f4"))
    source = tmp_path / "kernel.cpp"
    source.write_text("namespace own { struct IsInf { static const int value = 1; }; }\n" + source.read_text())
    assert cli("run", config, "--kernel", "kernel.cpp").status == 0


def test_results_come_back_through_references_and_arrays(cli, tmp_path):
    body = """
    InitSocState();
    LocalTensor<float> scores(TPosition::VECCALC, 1024, 256), sorted(TPosition::VECCALC, 2048, 512), concat;
    LocalTensor<uint32_t> index(TPosition::VECCALC, 4096, 256);
    LocalTensor<float> merged(TPosition::VECCALC, 8192, 512);
    DataCopy(ub, x, 256); PipeBarrier<PIPE_ALL>();
    uint64_t kept = 0;
    GatherMask(scores, ub, 2, false, 0, {1, 2, 8, 0}, kept);
    Duplicate(index, 0u, 64);
    Concat(concat, scores, merged, 4);
    Sort32(sorted, concat, index, kept / 32);
    uint16_t lengths[4] = {32, 32};
    uint32_t taken[4];
    MrgSort<float, true>(merged, MrgSortSrcList(sorted, sorted[64], sorted, sorted), lengths, taken, 3, 1);
    WholeReduceMax(scores, ub, 64, 4, 1, 1, 8);
    float greatest, place;
    GetReduceMaxMinCount(greatest, place);
    ReduceSum(scores, ub, scores, 256);
    PipeBarrier<PIPE_ALL>();
    zp[0] = kept, zp[1] = merged.GetValue(0), zp[2] = taken[0] + taken[1], zp[3] = greatest;
    zp[4] = *reinterpret_cast<uint32_t*>(&place), zp[5] = GetAccVal<float>();
    zp[6] = ScalarCast<float, int32_t, RoundMode::CAST_CEIL>(1.25f);
    int64_t extreme = get_max_min_cnt(), total = get_acc_val();
    zp[7] = *reinterpret_cast<float*>(&extreme), zp[8] = extreme >> 32, zp[9] = *reinterpret_cast<float*>(&total);
    """
    odd = X[1:128:2]
    taken = np.count_nonzero(odd >= max(odd[:32].min(), odd[32:].min()))
    registers = 255, X.argmax(), X.sum()
    passes(cli, tmp_path, body, np.array([64, odd.max(), taken, *registers, 2, *registers], "f4"))


def test_addresses_and_allocated_tensors_reach_trans_data(cli, tmp_path):
    body = """
    LocalMemAllocator<Hardware::UB> allocator;
    allocator.Alloc<uint8_t, 1024>();
    auto turned = allocator.Alloc<TPosition::VECOUT, float>(256);
    DataCopy(ub, x, 256); PipeBarrier<PIPE_ALL>();
    uint64_t from[16], to[16];
    for (int i = 0; i < 16; ++i) from[i] = ub[16 * i].GetPhyAddr(), to[i] = turned[8 * i].GetPhyAddr();
    TransDataTo5HD<float>(to, from, {false, false, 2, 16, 1});
    PipeBarrier<PIPE_ALL>(); DataCopy(z, turned, {1, 32, 0, 0});
    """
    passes(cli, tmp_path, body, X.reshape(16, 16).T.ravel())
