"""A user's game in kernels."""

import pytest


@pytest.mark.slow
@pytest.mark.ci
def test_a_kernel_that_cannot_be_compiled_is_named(tmp_path, cli):
    cli("init", "compiled", "mine")
    source = tmp_path / "mine/connect_four.py"
    source.write_text(
        source.read_text().replace("return -1 if is_lost(position) else 0", "return -{1: is_lost(position)}.pop(*[1])")
    )
    code, _, error = cli("check", "mine/config.toml")
    assert code == 2, error
    assert "cannot be compiled" in error
    assert "connect_four.py" in error
