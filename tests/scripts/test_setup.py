"""scripts/run with stand-ins for the installer and the build tools."""

import shutil
import subprocess

import pytest

# It logs its call, makes an environment of tools that do little, and then does as $THEN says.
MICROMAMBA = r"""#!/bin/bash
venv=$5
echo "$1" >>"${venv%/*}/installs"
mkdir -p "$venv"/{bin,conda-meta,lib} && cd "$venv/bin"
printf '#!/bin/bash\necho "%s/lib"' "$venv" >python
printf '#!/bin/bash\nmkdir -p "$4/bin" && touch "$4/build.ninja"' >cmake
cat >ninja <<'NINJA'
#!/bin/bash
[[ -e $2/bin/boxilies ]] && echo "ninja: no work to do." && exit
echo "[1/1] Linking"
printf '#!/bin/bash\necho "$PWD:$#:$1"' >"$2/bin/boxilies" && chmod +x "$2/bin/boxilies"
NINJA
chmod +x *
eval "$THEN"
"""


@pytest.fixture
def clone(root, tmp_path):
    folder = tmp_path / "my clone"
    shutil.copytree(root / "scripts", folder / "scripts")
    shutil.copy(root / "environment.yml", folder)
    (tmp_path / "micromamba").write_text(MICROMAMBA)
    (tmp_path / "micromamba").chmod(0o755)
    return folder


def run(clone, then="", **variables):
    return subprocess.run(
        [clone / "scripts/run", "two words"],
        cwd=clone.parent,
        env={"PATH": f"{clone.parent}:/usr/bin:/bin", "THEN": then, **variables},
        capture_output=True,
        text=True,
        start_new_session=True,
        check=False,
    )


def installs(clone):
    return (clone / "installs").read_text().split()


def test_it_sets_up_once_and_leaves_standard_output_to_the_program(clone):
    first, second = run(clone), run(clone)
    assert first.stdout == second.stdout == f"{clone.parent}:1:two words\n"
    assert "Linking" in first.stderr
    assert second.stderr == ""
    assert installs(clone) == ["create"]


@pytest.mark.parametrize("ending", ["kill -KILL 0", "trap 'exit 1' INT; kill -INT 0", "exit 1"])
def test_an_unfinished_set_up_starts_again(clone, ending):
    assert run(clone, f"touch half-written; {ending}").returncode != 0
    assert run(clone).returncode == 0
    assert installs(clone) == ["create", "create"]
    assert not (clone / ".venv/bin/half-written").exists()


def test_an_update_that_fails_keeps_the_environment(clone):
    run(clone, "touch kept")
    with (clone / "environment.yml").open("a") as packages:
        packages.write("  - one-more\n")
    assert "could not be installed" in run(clone, "exit 1").stderr
    assert run(clone).returncode == 0
    assert installs(clone) == ["create", "install", "install"]
    assert (clone / ".venv/bin/kept").exists()


def test_asking_for_cuda_takes_pips_route_and_spares_a_conda_environment(clone):
    python = clone.parent / "python3"
    python.write_text(f"#!/bin/bash\necho python >>'{clone}/installs'; exit 1")
    python.chmod(0o755)
    assert "set-up needs a C++20 compiler and Python" in run(clone, BOXILIES_CUDA="1").stderr
    assert run(clone).returncode == 0
    assert "a PyTorch without CUDA" in run(clone, BOXILIES_CUDA="1").stderr
    assert installs(clone) == ["python", "create"]


def test_somebody_elses_venv_is_left_alone(clone):
    (clone / ".venv").mkdir()
    (clone / ".venv/mine").touch()
    assert "was not made by these scripts" in run(clone).stderr
    assert (clone / ".venv/mine").exists()


def test_a_build_has_as_many_jobs_as_its_cgroup_has_cores(root, tmp_path):
    (tmp_path / "proc/self").mkdir(parents=True)
    (tmp_path / "proc/self/cgroup").write_text("0::/job/step\n")
    (tmp_path / "sys/fs/cgroup/job").mkdir(parents=True)
    (tmp_path / "nproc").write_text("#!/bin/sh\necho 64")
    (tmp_path / "nproc").chmod(0o755)
    script = 'set -euo pipefail; source scripts/setup.sh; PATH=$0:$PATH usable_cores "$0"'
    for limit, jobs in (("250000 100000", 3), ("max 100000", 64)):
        (tmp_path / "sys/fs/cgroup/job/cpu.max").write_text(limit)
        assert int(subprocess.check_output(["bash", "-c", script, tmp_path], cwd=root)) == jobs
