package simd

// NEON is part of every arm64 processor that Go runs on.
func detect() []instructions { return []instructions{plain, neon} }
