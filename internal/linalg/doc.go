// Package linalg holds float32 matrices, dense and sparse, and their products.
package linalg
