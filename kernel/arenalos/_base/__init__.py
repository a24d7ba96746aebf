"""What every part uses: errors, files, memory, threads and the JIT."""
