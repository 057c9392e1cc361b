package codec

// adler returns the Adler-32 checksum of RFC 1950: the sum of the bytes, and the
// sum of their running sums. Unlike hash/adler32 it adds eight bytes at a time,
// in lanes of 16 bits, and weighs the lanes by their places once for each run.
func adler(data []byte) uint32 {
	const (
		modulus   = 65521
		run       = 16 * 8 // no lane overflows: 255 x (1 + ... + 16) < 65536
		evenBytes = 0x00ff00ff00ff00ff
		evenLanes = 0x0000ffff0000ffff
	)
	sum, sums := uint64(1), uint64(0)
	for ; len(data) >= run; data = data[run:] {
		var even, odd, evenSums, oddSums uint64
		for i := 0; i < run; i += 16 {
			first, second := load(data, i), load(data, i+8)
			even, odd = even+first&evenBytes, odd+first>>8&evenBytes
			evenSums, oddSums = evenSums+even, oddSums+odd
			even, odd = even+second&evenBytes, odd+second>>8&evenBytes
			evenSums, oddSums = evenSums+even, oddSums+odd
		}
		// A product's top lane adds up the lanes, each times a digit of the factor.
		running := (evenSums&evenLanes + evenSums>>16&evenLanes + oddSums&evenLanes + oddSums>>16&evenLanes) * (1<<32 + 1) >> 32
		both := even + odd
		late := 2*(both*0x0000_0001_0002_0003>>48) + odd*0x0001_0001_0001_0001>>48
		sums += run*sum + 8*running - late
		sum += both * 0x0001_0001_0001_0001 >> 48
		if sums >= 1<<60 {
			sum, sums = sum%modulus, sums%modulus
		}
	}
	for _, b := range data {
		sum += uint64(b)
		sums += sum
	}
	return uint32(sums%modulus<<16 | sum%modulus)
}
