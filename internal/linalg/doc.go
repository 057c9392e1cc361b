// Package linalg holds float32 matrices, dense and sparse, their products, and
// the searches and clusterings that reduce to products.
//
// A function runs on one thread unless it says otherwise, so that callers can
// spread blocks of rows over threads. Values must be finite, and shapes that
// do not agree cause a panic.
package linalg
