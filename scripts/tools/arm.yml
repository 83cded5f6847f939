# What `scripts/test arm` installs into .venv.arm/.
dependencies:
  - gxx_impl_linux-aarch64
  - qemu-execve-aarch64
