package linalg

import (
	"math/rand/v2"
	"slices"
)

// Sequence returns the row numbers from 0 to n-1.
func Sequence(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// Group returns, for each label below count, the rising positions at which it occurs.
func Group(labels []int32, count int) [][]int32 {
	sizes := make([]int, count)
	for _, label := range labels {
		sizes[label]++
	}
	groups, free := make([][]int32, count), make([]int32, len(labels))
	for label, size := range sizes {
		groups[label], free = free[:0:size], free[size:]
	}
	for i, label := range labels {
		groups[label] = append(groups[label], int32(i))
	}
	return groups
}

// Sample returns count of the row numbers below n, or all if there are fewer.
// They rise, one drawn from each of count equal runs.
func Sample(n, count int, random *rand.Rand) []int32 {
	rows := make([]int32, min(n, count))
	for i := range rows {
		lo, hi := i*n/len(rows), (i+1)*n/len(rows)
		rows[i] = int32(lo + random.IntN(hi-lo))
	}
	return rows
}

// Places returns, for each number below n, its place in a list of distinct ones, or -1.
func Places(list []int32, n int) []int32 {
	places := slices.Repeat([]int32{-1}, n)
	for place, number := range list {
		places[number] = int32(place)
	}
	return places
}

// Pick returns the values at the given places, or nil if values is nil.
func Pick[T any](values []T, places []int32) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = values[place]
	}
	return picked
}
