// Package scmosaic integrates single-cell data across batches and modalities,
// and names the cells. It is the library behind the scmosaic command: each
// command is one function here, which reads files and writes files.
//
// Every function stops soon after its context ends, uses GOMAXPROCS threads,
// and gives the same result for the same input and seed on any number of them.
// None prints; to follow a run, pass a context from [WithObserver]. A failed
// run leaves its inputs and any earlier output as they were.
package scmosaic
