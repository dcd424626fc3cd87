"""The experiments of the XGL and CAIPI papers. Each module's `reproduce` returns a report."""
