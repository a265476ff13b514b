//! A SPIR-V compiler toolkit.
