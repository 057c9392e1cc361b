// Package signature puts cells and features in one space, where a cell's signature is the features
// nearest to it: Cell-ID (Cortal et al. 2021, doi:10.1038/s41587-021-00896-6).
//
// [Prepare] filters and normalises the counts. The cells' coordinates come from [Correspondence]
// or from an integration, and [Place] gives every feature the mean of the cells that show it.
package signature
