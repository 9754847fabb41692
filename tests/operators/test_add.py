import numpy as np
import pytest

from tests.configs import add_custom_attrs, write_config


def run_add(cli, folder, x, y, attrs, *options):
    config = write_config(folder, "Add", {"x": x, "y": y}, {"z": {"dtype": x.dtype.name, "shape": x.shape}}, attrs)
    ran = cli("run", config, "--json", *options)
    assert ran.status == 0, ran.err
    return np.fromfile(ran.json["results"][0]["outputs"][0]["file"], x.dtype)


@pytest.mark.parametrize("size", [0, 1, 31, 200_003])
@pytest.mark.parametrize("dtype", ["int16", "int32", "float16", "float32"])
def test_the_count_form_covers_any_size(cli, tmp_path, size, dtype):
    x, y = np.random.default_rng(size).uniform(-30000, 30000, (2, size)).astype(dtype)
    np.testing.assert_array_equal(run_add(cli, tmp_path, x, y, {}), x + y)


def test_tiles_past_the_count_do_not_repeat_earlier_sums(cli, tmp_path):
    x = np.ones(100_000, "f4")
    z = run_add(cli, tmp_path, x, x, {"calCount": 30_001}, "--chip-version", "Ascend310B1")
    assert z.tolist() == [2] * 30_001 + [0] * 69_999


@pytest.mark.parametrize("seed", range(20))
def test_the_mask_form_follows_all_six_strides(cli, tmp_path, seed):
    random = np.random.default_rng(seed)
    x, y = random.integers(1, 9999, (2, 2048), "i2")
    mask = random.integers(1, 2**64, 2, "u8").tolist()
    strides = {
        name: int(random.integers(1, 4 if "Blk" in name else 20)) for name in add_custom_attrs() if "Stride" in name
    }
    expected = np.zeros_like(x)
    for repeat in range(3):
        for lane in range(128):
            at = {
                name: (repeat * strides[f"{name}RepStride"] + lane // 16 * strides[f"{name}BlkStride"]) * 16 + lane % 16
                for name in ("dst", "src0", "src1")
            }
            if mask[lane // 64] >> lane % 64 & 1:
                expected[at["dst"]] = x[at["src0"]] + y[at["src1"]]
    np.testing.assert_array_equal(run_add(cli, tmp_path, x, y, {"mask": mask, "repeatTimes": 3, **strides}), expected)
