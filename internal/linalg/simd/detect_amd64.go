package simd

import "golang.org/x/sys/cpu"

//go:generate go run -C generate . -out ../vector_amd64.s

func detect() []instructions {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA || !cpu.X86.HasBMI1:
		return []instructions{plain}
	case !cpu.X86.HasAVX512F:
		return []instructions{plain, avx2}
	}
	return []instructions{plain, avx2, avx512}
}
