import pytest

from harness.catalog.platforms import PLATFORMS, first_with, platform_release, platform_releases
from harness.formats.versions import version_key


@pytest.mark.parametrize(
    ("platform", "version", "tensorrt"),
    [
        ("jetpack", "4.6", "8.0.1"),
        ("jetpack", "4.6.1", "8.2.1"),
        ("jetpack", "5.1.0", "8.5.2"),
        ("jetpack", "5", "8"),
        ("jetpack", "6", ""),
        ("l4t", "35.4.1", "8.5.2"),
        ("l4t", "32.7", "8.2.1"),
        ("deepstream", "6.3", "8.5.3.1"),
        ("deepstream-jetson", "6.3", "8.5.2"),
        ("triton", "2.49.0", "10.3.0.26"),
        ("ngc", "24.08", "10.3.0.26"),
        ("torch-tensorrt", "2.5", "10.3.0"),
        ("onnxruntime", "1.16.3", "8.6"),
    ],
)
def test_a_platform_gives_its_tensorrt(platform, version, tensorrt):
    assert platform_release(platform, version).tensorrt == tensorrt


@pytest.mark.parametrize("version", ["3.3", "99", "", "dp"])
def test_an_unknown_release_gives_nothing(version):
    assert platform_release("jetpack", version) is None


def test_the_first_jetpack_with_a_tensorrt():
    assert str(first_with("jetpack", "8.6")) == "JetPack 6.0"
    assert str(first_with("jetpack", "10.0")) == "JetPack 6.1"
    assert first_with("jetpack", "11.0") is None


@pytest.mark.parametrize("platform", sorted(set(PLATFORMS) - {"ngc"}))
def test_rows_are_in_order_and_have_sources(platform):
    rows = platform_releases(platform)
    assert rows
    assert rows == sorted(rows, key=lambda row: version_key(row.version))
    assert all(row.source.startswith("https://") and (row.tensorrt or row.base) for row in rows)
