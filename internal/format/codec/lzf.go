package codec

// LZF decodes the format of Marc Lehmann's liblzf, h5py's fast compressor.
func LZF(dst, src []byte, limit int) ([]byte, error) { return decodeLZ(dst, src, limit, false) }

// bloscLZ is LZF with longer and farther matches.
func bloscLZ(dst, src []byte, limit int) ([]byte, error) { return decodeLZ(dst, src, limit, true) }

// decodeLZ reads a series of control bytes. One below 32 precedes that many
// literals plus one. Any other holds 3 bits of a match's length and the top 5
// bits of its distance.
func decodeLZ(dst, src []byte, limit int, extended bool) ([]byte, error) {
	dst = dst[:0]
	at := 0
	next := func() int {
		if at++; at > len(src) {
			return 0
		}
		return int(src[at-1])
	}
	for at < len(src) {
		control := next()
		if extended && at == 1 {
			control &= 31
		}
		if control < 32 {
			if at += control + 1; at > len(src) {
				return nil, errDamaged
			}
			dst = append(dst, src[at-control-1:at]...)
			continue
		}
		length := control>>5 + 2
		for more := length == 9; more; {
			extra := next()
			length, more = length+extra, extended && extra == 255
		}
		distance := (control&31)<<8 + next() + 1
		if extended && distance == 1<<13 {
			distance += next() << 8
			distance += next()
		}
		if at > len(src) || distance > len(dst) || len(dst)+length > limit {
			return nil, errDamaged
		}
		// A match may overlap its own output, so copy what exists and repeat.
		for from, end := len(dst)-distance, len(dst)+length; len(dst) < end; {
			dst = append(dst, dst[from:min(len(dst), from+end-len(dst))]...)
		}
	}
	return dst, nil
}
