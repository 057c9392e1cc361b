package neighbors

import "github.com/scmosaic/scmosaic/internal/parallel"

// Vote returns the commonest label among each query's neighbours, and its share
// of them. Of equals the lowest wins. Labels lie below count, and -1 is one too.
func Vote(lists *Lists, labels []int32, count int) (winners []int32, shares []float32) {
	winners, shares = make([]int32, lists.Rows), make([]float32, lists.Rows)
	parallel.Ranges(lists.Rows, 4096, func(_, lo, hi int) {
		ballots := make([]int, count+1)
		for i := lo; i < hi; i++ {
			nearest, _ := lists.Row(i)
			most := 0
			for _, j := range nearest {
				label := labels[j]
				if ballots[label+1]++; ballots[label+1] > most || ballots[label+1] == most && label < winners[i] {
					winners[i], most = label, ballots[label+1]
				}
			}
			shares[i] = float32(most) / float32(lists.K)
			for _, j := range nearest {
				ballots[labels[j]+1] = 0
			}
		}
	})
	return winners, shares
}
