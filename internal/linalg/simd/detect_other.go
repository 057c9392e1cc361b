//go:build !amd64 && !arm64

package simd

func detect() []instructions { return []instructions{plain} }

// Other processors have no assembly.
var (
	dotVector             = dotPlain
	squaredDistanceVector = squaredDistancePlain
	axpyVector            = axpyPlain
	scaleVector           = scalePlain
	log1pVector           = log1pPlain
	expVector             = expPlain
	gatherVector          = gatherPlain
	scatterVector         = scatterPlain
	tileVector            = tilePlain
	keepLowestVector      = keepLowestPlain
	lowerVector           = lowerPlain
	nudgeVector           = nudgePlain
)
